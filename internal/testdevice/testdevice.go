// Package testdevice gives tests the device of their build: a GPU with the gpu tag, or else the CPU.
package testdevice

import (
	"sync"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
	"github.com/fuzzygrad/fuzzygrad/kernels/cuda"
)

// hold keeps the GPU open until the tests end, since making its context again for each would take a second.
var hold = sync.OnceValues(cuda.Open)

// Open returns a device that lasts as long as the test.
func Open(t testing.TB) kernels.Device {
	if !cuda.Built {
		return cpu.New()
	}
	if _, err := hold(); err != nil {
		t.Fatal(err)
	}
	device, err := cuda.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Error(err)
		}
	})
	return device
}
