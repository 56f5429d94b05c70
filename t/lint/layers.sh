#!/bin/sh
# layers.sh PARTS LAYER... - checks that includes point one way. Run it from the top of the tree.
#
# PARTS is one argument that lists the top folders to check. The LAYERs are all their folders that hold C files, from
# the bottom up. A file may include only from its own folder and from those before it, and must spell the path from
# the top of the tree. Only a file of the same folder may also go by its bare name.
set -eu
parts=$1
shift

# shellcheck disable=SC2016,SC2086 # the program is awk's, and $parts is a list of words
find $parts -type f \( -name '*.[chS]' -o -name '*.inc' -o -name '*.def' \) | sort | awk -v parts="$parts" -v layers="$*" '
function complain(place, text) {
	print place ": " text >"/dev/stderr"
	failed = 1
}

function folder_of(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

function is_in_part(path) {
	sub(/\/.*/, "", path)
	return index(" " parts " ", " " path " ")
}

# OPERAND is what follows "#include" at PLACE, in a file of FOLDER.
function check_include(place, folder, operand,    name, target) {
	if (!match(operand, /^("[^"]*"|<[^>]*>)/))
		return complain(place, "includes " operand ", which is not a plain name in quotes or angle brackets")
	name = substr(operand, 2, RLENGTH - 2)
	target = folder_of(name)
	if (name ~ /^\/|\/\/|(^|\/)\.\.?\// || (name ~ /\// && (folder "/" name) in files))
		complain(place, "includes " name "; spell the path from the top of the tree")
	else if (name ~ /^t\// || (is_in_part(name) && !(target in level)))
		complain(place, "includes " name ", but " target " is not in LAYERS")
	else if (folder in level && target in level && level[target] > level[folder])
		complain(place, "includes " name ", but " target " comes after " folder " in LAYERS")
}

function check_file(file,    line, text) {
	while ((getline text <file) > 0) {
		line++
		if (sub(/^[ \t]*#[ \t]*(include_next|include|import)[ \t]*/, "", text))
			check_include(file ":" line, folder_of(file), text)
	}
	close(file)
}

{ files[sorted[NR] = $0] }

END {
	for (i = split(layers, layer); i > 0; i--) {
		if (layer[i] in level)
			complain(layer[i], "is in LAYERS twice")
		level[layer[i]] = i
	}
	for (i = 1; i <= NR; i++) {
		folder = folder_of(sorted[i])
		if (!(folder in level) && !(folder in used))
			complain(sorted[i] ":1", folder " is not in LAYERS; list it in the build.mk of its part")
		used[folder]
		check_file(sorted[i])
	}
	for (i = 1; i in layer; i++)
		if (!(layer[i] in used))
			complain(layer[i], "is in LAYERS, but holds no C file")
	exit failed
}'
