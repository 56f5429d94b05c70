# shellcheck shell=sh
# dumps.sh - for the analyser's tests: writes dumps whose answers are known. Source it in place of lib.sh.
. "$(dirname "$0")/lib.sh"

CPU='!counter=name=PERF_TICKS,unit=nanoseconds,period=5000000,combine=sum,method=sampled'
MPI='!counter=name=MPI_TIME,unit=nanoseconds
!counter=name=MPI_BYTES,unit=bytes'
IO='!counter=name=IO_TIME,unit=nanoseconds
!counter=name=IO_READ,unit=bytes
!counter=name=IO_WRITTEN,unit=bytes
!counter=name=IO_OPENS
!counter=name=IO_SYNCS'
HEAP='!counter=name=MEM_TOTAL,unit=bytes,period=1,combine=sum,method=exact
!counter=name=MEM_MAX,unit=bytes,period=1,combine=max,method=exact
!counter=name=MEM_LIVE,unit=bytes,period=1,combine=sum,method=exact'

# dump LINE...: prints a dump in ipp's format. A line is one of
#   !KEY=VALUE [PATH]             a fact, with the path of its object if it has one
#   FRAME;FRAME COUNT,VALUE ...   a stack, with one amount (and perhaps ,PEAK) per counter; N is short for N,N
# A frame is NAME, NAME@PATH or NAME@PATH+OFFSET; a NAME of ? is none. The default path has no file.
# =NAME is a call that is known by its name alone, and >PATH is the file that the call before it has used.
dump() {
	printf '%s\n' "$@" | awk '
	function file(path) {
		if (path in files) return sprintf("F%x", files[path])
		files[path] = file_count++
		return sprintf("F%x=(%s)", files[path], path)
	}
	function fact(text, path) { printf "C1 FN%x=(%s+0 N=(ipp:%s))+0", ids++, file(path), text }
	function frame(text,    name, path, offset, at) {
		if (text in frames) return sprintf("FN%x", frames[text])
		name = text; path = text ~ /^\[/ ? "" : "/opt/none/app"
		if ((at = index(text, "@"))) { name = substr(text, 1, at - 1); path = substr(text, at + 1) }
		offset = path == "" ? 0 : 4096 + 16 * ids
		if (match(path, /\+[0-9]+$/)) { offset = substr(path, RSTART + 1); path = substr(path, 1, RSTART - 1) }
		if (text ~ /^[=>]/) { name = substr(text, 2); path = ""; offset = 0 }
		frames[text] = ids++; frame_count++
		return sprintf("FN%x=(%s+%s N=(%s))", frames[text], file(path), hex(offset), name == "?" ? "@?0x1" : name)
	}
	function hex(n) { return n < 2^24 ? sprintf("%x", n) : sprintf("%x%06x", int(n / 2^24), n % 2^24) }
	BEGIN { print "P=(HEX ID=2a N=(app) T=0.005000)"; fact("format=1", ""); print "" }
	/^!/ {
		path = ""
		if (/^!object/) { path = substr($0, index($0, " ") + 1); $0 = $1 }
		fact(substr($0, 2), path)
		if (match($0, /^!counter=name=[^,]*/)) printf " V%x=(%s):(0,0,0)", counters++, substr($0, 15, RLENGTH - 14)
		print ""
		next
	}
	{
		depth = split($1, stack, ";")
		for (i = 1; i <= depth; i++) if (stack[i] ~ /^[=>]/ && !(stack[i] in frames)) {
			fact(sprintf("frame=index=%d,kind=%s", frame_count, stack[i] ~ /^>/ ? "path" : "native"), "")
			printf "\nC1 %s+0\n", frame(stack[i])
		}
		for (i = 1; i <= depth; i++) printf "%sC%x %s+0", (i > 1 ? "\n" : ""), i, frame(stack[i])
		for (i = 2; i <= NF; i++) {
			parts = split($i, amount, ",")
			printf " V%x:(%s,%s,%s)", i - 2, hex(amount[1]), hex(amount[parts > 1 ? 2 : 1]), hex(amount[parts])
		}
		print ""
	}
	END { fact("end=", ""); print "" }'
}

# forget_names DUMP: takes the names of functions that are not exported out of a compressed dump of the library's.
forget_names() {
	zcat "$1" | sed 's/(ipp:function=/(ipp:unknown=/' | gzip >forgotten.gz && mv forgotten.gz "$1"
}

# lines TEXT...: the arguments, one per line.
lines() {
	printf '%s\n' "$@"
}

# folds_to EXPECTED ARGUMENT...: the folded report is exactly this.
folds_to() {
	folds_wanted=$1
	shift
	ipp-analyse --folded "$@" >folded.out && same "$folds_wanted" "$(cat folded.out)"
}

# refused STATUS PATTERN ARGUMENT...: the analyser fails so, says so, and writes no report.
refused() {
	refused_status=$1 refused_pattern=$2
	shift 2
	exits "$refused_status" ipp-analyse "$@" >refused.out 2>refused.err
	refused_rc=$?
	cat refused.err
	[ "$refused_rc" -eq 0 ] && grep -q -e "$refused_pattern" refused.err && [ ! -s refused.out ]
}

# selects EXPECTED DATABASE QUERY
selects() {
	same "$1" "$(sqlite3 "$2" "$3")"
}

# squeezed ARGUMENT...: a report without its notes, with one blank between words.
squeezed() {
	ipp-analyse "$@" >squeezed.out && sed '/^Note: /d; s/  */ /g; s/^ //; s/ $//' squeezed.out
}

# has_line LINE ARGUMENT...: the squeezed report has this line.
has_line() {
	has_wanted=$1
	shift
	squeezed "$@" >has.out || return
	grep -Fx -e "$has_wanted" has.out || { cat has.out && false; }
}

# build_work NAME FLAG...: builds the subject of the reports' tests.
build_work() {
	build_work_name=$1
	shift
	gcc -O0 -g -o "$build_work_name" "$T/subjects/reports-work.c" "$@"
}
