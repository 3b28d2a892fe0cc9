//go:build gpu

package cuda

import (
	"embed"
	"strings"

	"gorgonia.org/cu"
)

//go:embed ptx/*.ptx
var ptx embed.FS

// kernel names a function in src/MODULE.cu.
type kernel struct{ module, name string }

// loaded is a kernel that the driver has compiled.
type loaded struct {
	module   cu.Module
	function cu.Function
}

func (d *device) function(k kernel) (cu.Function, error) {
	if l, found := d.kernels[k]; found {
		return l.function, nil
	}
	text, err := ptx.ReadFile("ptx/" + k.module + ".ptx")
	if err != nil {
		return cu.Function{}, err
	}
	var l loaded
	if l.module, err = loadModule(onlyKernel(string(text), k.name)); err != nil {
		return cu.Function{}, err
	}
	if l.function, err = l.module.Function(k.name); err == nil {
		err = allowSharedMemory(l.function, d.tuning.sharedLimit)
	}
	if err != nil {
		return cu.Function{}, firstError([]error{err, l.module.Unload()})
	}
	d.kernels[k] = l
	return l.function, nil
}

// onlyKernel drops a module's other kernels, since the driver would spend seconds compiling them.
func onlyKernel(module, name string) string {
	const begins, ends = "\n.visible .entry ", "\n}\n"
	pieces := strings.Split(module, begins)
	for i, piece := range pieces[1:] {
		if strings.HasPrefix(piece, name+"(") {
			pieces[i+1] = begins + piece
		} else {
			_, pieces[i+1], _ = strings.Cut(piece, ends)
		}
	}
	return strings.Join(pieces, "")
}
