//go:build !amd64 || purego

package simd

// Sets returns the sets that this processor can run, the fastest first.
func Sets() []Set { return []Set{portable} }
