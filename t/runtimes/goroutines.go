// Runs goroutines that are preempted by signals, recovers from a fault, and leaves through C's exit().
package main

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"runtime"
	"sync"
)

func work(group *sync.WaitGroup) {
	defer group.Done()
	defer func() { fmt.Println(recover() != nil) }()
	var nowhere *int
	sum := 0
	for i := 0; i < 100000000; i++ {
		sum += i
		if i%1000000 == 0 {
			C.free(C.malloc(100))
			runtime.GC()
		}
	}
	*nowhere = sum
}

func main() {
	var group sync.WaitGroup
	group.Add(4)
	for i := 0; i < 4; i++ {
		go work(&group)
	}
	group.Wait()
	C.exit(0)
}
