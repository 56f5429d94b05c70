#!/bin/sh
# igprof's own reports on its own dumps. They are not ours to keep, so they lie beside the repository.
# tags: background sanitized
. "$(dirname "$0")/lib.sh"

SAMPLES=${IPP_IGPROF_SAMPLES:-$TOP/../shared/igprof-samples}

for report in "$SAMPLES"/*.txt; do
	name=$(basename "$report" .txt)
	if [ -f "$report" ]; then
		check "$name has igprof's text, rows and edges" 'python3 "$T/unit/analyse-parity.py" "$SAMPLES" "$name"'
	else
		skip "reports equal igprof's" "there are no samples in $SAMPLES"
	fi
done
finish
