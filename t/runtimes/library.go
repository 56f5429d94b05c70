// A library for C that computes on its caller's thread, or in goroutines that keep the collector busy.
package main

import "C"

import (
	"math"
	"sort"
)

type node struct{ left, right *node }

func build(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{build(depth - 1), build(depth - 1)}
}

//export Work
func Work(steps C.int) (sum float64) {
	for i := 0; i < int(steps); i++ {
		sum += math.Sin(float64(i))
	}
	return
}

func produce(rounds int, results chan<- float64) {
	for i := 0; i < rounds; i++ {
		tree, values := build(11), make([]float64, 2000)
		for k := range values {
			values[k] = math.Sin(float64(k * i))
		}
		sort.Float64s(values)
		if tree.left != nil {
			results <- values[0]
		}
	}
}

//export Spread
func Spread(rounds C.int) (sum float64) {
	const workers = 8
	results := make(chan float64)
	for i := 0; i < workers; i++ {
		go produce(int(rounds), results)
	}
	for i := 0; i < workers*int(rounds); i++ {
		sum += <-results
	}
	return
}

func main() {}
