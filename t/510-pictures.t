#!/bin/sh
# The call graph and the flame graph.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" 'main;relay;solve;dot 600' 'main;relay;solve 100' 'main;read;parse 299' 'main;tiny 1' >cpu
dump "$CPU" 'main;relay;solve;dot 900' 'main;relay;solve 105' 'main;fresh 100' >new
dump "$CPU" 'main;</title><script>alert(1%29</script>]]>&amp%3b&x%3b"\N\%0a%ff%ef%bf%bf 5' >hostile

# xml FILE EXPRESSION: parses the file, and prints the Python expression of `texts`, the text of each element.
xml() {
	python3 -c 'import sys, xml.etree.ElementTree as tree
elements = list(tree.parse(sys.argv[1]).iter())
texts = [element.text or "" for element in elements]
scripts = [element for element in elements if element.tag.endswith("script")]
print(eval(sys.argv[2]))' "$@"
}

# box NAME: its line in graph.dot.
box() {
	grep "label=\"$1.n" graph.dot
}

attribute() {
	sed -n "s/.*$1=\"\{0,1\}\([^\",]*\).*/\1/p"
}

# in_browser FILE STEP...
in_browser() {
	browser_file=$1
	shift
	timeout 120 python3 "$T/navigator/browser.py" open "file://$PWD/$browser_file" "$@"
}

# frame NAME: a selector.
frame() {
	echo "[data-label='$1'] rect"
}

# An expression for the frames on show, each with its width in percent.
shown() {
	echo '[...document.querySelectorAll(".frame[display=inline]")].map(g => g.dataset.label + ":" + Math.round(g.children[1].width.baseVal.valueInSpecifiedUnits)).join(" ")'
}

check 'boxes show both costs, grow with flat cost and redden with cumulative cost' '
	ipp-analyse --graph dot cpu >graph.dot && box solve | grep -F "flat 500ms (10.00%)\\ncum 3.50s (70.00%)" &&
	same 24.0 "$(box dot | attribute fontsize)" && same 12.0 "$(box main | attribute fontsize)" &&
	same "0.01 0.550 0.98" "$(box main | attribute fillcolor)" && same "0.01 0.301 0.98" "$(box parse | attribute fillcolor)" &&
	grep -e "-> .*label=\" 3.00s\"" graph.dot && exits 1 box tiny && grep "6 of 7 functions" graph.dot
'
check 'pruning keeps where cost is spent or splits, and bridges the rest' '
	ipp-analyse --graph dot --limit 4 cpu >graph.dot && box main && box solve && box dot && box parse && exits 1 box relay &&
	grep "label=\" 3.50s\".*dashed" graph.dot && grep "label=\" 3.00s\"" graph.dot | exits 1 grep dashed
'
check 'Graphviz draws it, and its absence is explained' '
	ipp-analyse --graph svg cpu >graph.svg && same True "$(xml graph.svg "\"cum 3.50s (70.00%)\" in texts")" &&
	ipp-analyse --graph PNG -o graph.png cpu && head -c 4 graph.png | grep PNG &&
	exits 1 env PATH="$TOOLS" ipp-analyse --graph svg -o none.svg cpu 2>err && grep "needs Graphviz" err && [ ! -e none.svg ]
'
check 'any name stays text in both pictures' '
	wanted="</title><script>alert(1)</script>]]>&amp;&x;\"\\N\\\\x0a\\xff\\xef\\xbf\\xbf" &&
	ipp-analyse --graph svg --full-names hostile >graph.svg && xml graph.svg "str().join(texts)" | tr -d "\n" | grep -F "$wanted" &&
	same 0 "$(xml graph.svg "len(scripts)")" && ipp-analyse --flame hostile >flame.svg && same 1 "$(xml flame.svg "len(scripts)")" &&
	xml flame.svg "str().join(texts)" | grep -F "$wanted"
'
check 'an empty profile gives empty pictures' '
	dump "$CPU" >empty && ipp-analyse --flame empty >flame.svg && xml flame.svg texts | grep "0 in all" &&
	ipp-analyse --graph svg empty | grep "0 of 0 functions"
'
check 'the flame graph zooms, goes back and searches in a browser' '
	ipp-analyse --flame -o flame.svg cpu && in_browser flame.svg print "$(shown)" click "$(frame solve)" print "$(shown)" \
		print "dispatchEvent(new KeyboardEvent(\"keydown\", {key: \"Escape\"}))" print "$(shown)" \
		print "window.prompt = () => \"SOL\", dispatchEvent(new KeyboardEvent(\"keydown\", {key: \"/\"}))" \
		print "document.querySelector(\".search\").textContent" >out && cat out &&
	whole="all:100 main:100 read:30 parse:30 relay:70 solve:70 dot:60 tiny:0" && same "$whole" "$(sed -n 1p out)" &&
	same "all:100 main:100 relay:100 solve:100 dot:86" "$(sed -n 2p out)" && same "$whole" "$(sed -n 4p out)" && grep "is in 70.00%" out
'
check 'it says how many narrow frames it leaves out' '
	dump "$CPU" "main;a 100000" "main;b;c 1" | ipp-analyse --flame | grep ">2 frames of at most 0.02% of the width are left out"
'
check 'with a baseline, growth is red, a fall is blue, noise is grey, and what is gone is still there' '
	ipp-analyse --flame -b cpu new >flame.svg && grep -F "+1.50s (+27.15%)</title>" flame.svg | grep "fill=\"#ff" &&
	grep -F "gone)</title>" flame.svg | grep "fill=\"#....ff" && grep -F "within noise)</title>" flame.svg | grep "#dddddd" &&
	ipp-analyse --graph dot -b cpu new >graph.dot && box parse | grep "gone.*fillcolor=\"0.60" && box fresh | grep "new.*fillcolor=\"0.01"
'
finish
