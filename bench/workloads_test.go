package main

import (
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

func TestWorkloadsGiveRightResults(t *testing.T) {
	for _, w := range workloads {
		j, err := w.build(cpu.New(), w.cpu.size)
		if err == nil {
			err = j.check()
			j.close()
		}
		if err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
	}
}

func TestTheBestPeerIsTheFastestThatRan(t *testing.T) {
	lines := "w\t(1,)\teager\t9.0000 ms\nw\t(1,)\tcompile\tfailed: 3\nw\t(1,)\tjax-sum\t4.0000 ms\nw\t\tjax\tdid not finish\n"
	if got, err := peerCells(lines, 0.5); err != nil || got != "9.0000\t4.0000\tjax-sum (not every peer ran)\t8.0x" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := peerCells("w\t\tjax\tdid not finish\n", 1); err == nil {
		t.Error("a table with no peer gave a ratio")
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
