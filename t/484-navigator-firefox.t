#!/bin/sh
# The tests that drive a browser, again in Firefox.
# tags: parallel
. "$(dirname "$0")/lib.sh"

# in_firefox NAME: runs that file of tests under another name, which gives it a scratch folder of its own.
in_firefox() {
	IPP_TEST_BROWSER=firefox sh -c ". '$T/$1.t'" "$T/$1-in-firefox.t"
}

check_full 'lists and names' 'in_firefox 430-navigator-browser'
check_full 'keys, trees, flame graphs and exports' 'in_firefox 480-navigator-scripts'
check_full 'the state of pages, and narrow windows' 'in_firefox 482-navigator-state'
check_full "the analyser's flame graph" 'in_firefox 510-pictures'
finish
