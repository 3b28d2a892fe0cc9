//go:build gpu

package cuda

// The driver calls that gorgonia.org/cu lacks.

/*
#cgo LDFLAGS: -lcuda -L/usr/local/cuda/lib64/stubs
#cgo CFLAGS: -I/usr/local/cuda/include
#include <cuda.h>
#include <stdlib.h>

// The driver reads the second parameter only for a kernel that has one.
static CUresult launchKernel(CUfunction f, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned shared,
                             CUstream stream, void* args, CUdeviceptr step) {
  void* parameters[] = {args, &step};
  return cuLaunchKernel(f, x, y, z, threads, 1, 1, shared, stream, parameters, NULL);
}

static CUresult loadModule(CUmodule* module, const char* ptx, char* log, size_t logBytes) {
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, (void*)logBytes};
  return cuModuleLoadDataEx(module, ptx, 2, options, values);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"gorgonia.org/cu"
)

const (
	sharedLimitAttribute = cu.DeviceAttribute(C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
	maxBlocks            = 1<<31 - 1 // in a grid's first dimension
	maxGridRows          = 1<<16 - 1 // in each of the others
)

func status(result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	text := new(*C.char)
	if C.cuGetErrorString(result, text) != C.CUDA_SUCCESS {
		return fmt.Errorf("CUDA error %d", int(result))
	}
	return errors.New(C.GoString(*text))
}

func streamHandle(s cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(s.C())) }

// A cu.Function is the driver's handle and nothing else.
func functionHandle(f cu.Function) C.CUfunction { return *(*C.CUfunction)(unsafe.Pointer(&f)) }

// loadModule compiles PTX. An error has the compiler's log.
func loadModule(ptx string) (cu.Module, error) {
	const logBytes = 4096
	text, log := C.CString(ptx), (*C.char)(C.calloc(logBytes, 1))
	defer C.free(unsafe.Pointer(text))
	defer C.free(unsafe.Pointer(log))
	handle := new(C.CUmodule)
	if err := status(C.loadModule(handle, text, log, logBytes-1)); err != nil {
		return cu.Module{}, fmt.Errorf("%w: %s", err, strings.TrimSpace(C.GoString(log)))
	}
	return *(*cu.Module)(unsafe.Pointer(handle)), nil // a cu.Module is the driver's handle and nothing else
}

func allocatePinned(bytes int) ([]byte, error) {
	address := new(unsafe.Pointer)
	if err := status(C.cuMemHostAlloc(address, C.size_t(bytes), 0)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(*address), bytes), nil
}

func freePinned(memory []byte) error {
	return status(C.cuMemFreeHost(unsafe.Pointer(unsafe.SliceData(memory))))
}

// allowSharedMemory lets a kernel ask for all the shared memory that a block can have.
func allowSharedMemory(f cu.Function, limit int) error {
	var static C.int
	if err := status(C.cuFuncGetAttribute(&static, C.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, functionHandle(f))); err != nil {
		return err
	}
	return status(C.cuFuncSetAttribute(functionHandle(f), C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(limit)-static))
}

// start passes the arguments as one structure, where cu would copy only eight bytes of it.
func (l *launch) start(stream cu.Stream, step cu.DevicePtr) error {
	g := l.geometry
	err := status(C.launchKernel(functionHandle(l.function), C.uint(g.x), C.uint(max(g.y, 1)), C.uint(max(g.z, 1)),
		C.uint(g.threads), C.uint(g.sharedBytes), streamHandle(stream), l.args, C.CUdeviceptr(step)))
	if err != nil {
		return fmt.Errorf("launching %s: %w", l.kernel.name, err)
	}
	return nil
}

type graph struct{ handle C.CUgraphExec }

// capture returns the work that submit puts on the stream, as a graph.
func capture(stream cu.Stream, submit func() error) (graph, error) {
	if err := status(C.cuStreamBeginCapture(streamHandle(stream), C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)); err != nil {
		return graph{}, err
	}
	captured, handle := new(C.CUgraph), new(C.CUgraphExec)
	submitted := submit()
	ended := status(C.cuStreamEndCapture(streamHandle(stream), captured))
	if ended == nil {
		defer C.cuGraphDestroy(*captured)
	}
	if err := errors.Join(submitted, ended); err != nil {
		return graph{}, err
	}
	err := status(C.cuGraphInstantiateWithFlags(handle, *captured, 0))
	return graph{*handle}, err
}

func (g graph) start(stream cu.Stream) error {
	return status(C.cuGraphLaunch(g.handle, streamHandle(stream)))
}

func (g graph) destroy() error { return status(C.cuGraphExecDestroy(g.handle)) }
