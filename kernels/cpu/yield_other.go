//go:build !linux

package cpu

func yieldThread() {}
