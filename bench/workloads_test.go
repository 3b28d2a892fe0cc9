package main

import (
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// Building a workload checks its result against float64.
func TestWorkloadsGiveRightResults(t *testing.T) {
	for _, w := range workloads {
		j, err := w.build(cpu.New(), w.cpu.size)
		if err != nil {
			t.Fatalf("%s: %v", w.name, err)
		}
		j.close()
	}
}

// For profiles: go test ./bench -run none -bench Workloads/sugeno-mid -cpuprofile cpu.prof
func BenchmarkWorkloads(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			j, err := w.build(cpu.New(), w.cpu.size)
			if err != nil {
				b.Fatal(err)
			}
			defer j.close()
			b.ResetTimer()
			if err := j.run(b.N); err != nil {
				b.Fatal(err)
			}
		})
	}
}
