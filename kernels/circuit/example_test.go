package circuit_test

import (
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// The square of each row, and its derivative.
func Example() {
	const x, y, slope = 1, 2, 3 // the ports
	b := circuit.New()
	square := b.Mul(b.Read(x, 0), b.Read(x, 0))
	roots := b.Backward([]circuit.Value{square}, []circuit.Value{b.Live}, []circuit.Target{{From: x, To: slope, Columns: 1}})[0]

	data := []cpu.Buffer{x: {1, 2, 3}, y: {0, 0, 0}, slope: {0, 0, 0}}
	job := kernels.CircuitJob{Circuit: circuit.Compile(append(roots, b.Write(y, 0, square))), Rows: 3}
	for _, values := range data {
		job.Ports = append(job.Ports, kernels.Port{Data: values, Rows: 3, Cols: 1})
	}
	program, err := cpu.New().Record(func(r kernels.Recorder) { r.Circuit(job) })
	if err == nil {
		err = program.Run(make([]kernels.Step, 1))
		program.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data[y], data[slope])
	// Output: [1 4 9] [2 4 6]
}
