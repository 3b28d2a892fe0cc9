//go:build !gpu

package cuda

import "github.com/fuzzygrad/fuzzygrad/kernels"

// Built says whether this build has the back end.
const Built = false

// Open returns [ErrNotBuilt].
func Open() (kernels.Device, error) { return nil, ErrNotBuilt }

// OpenNth returns ErrNotBuilt.
func OpenNth(int) (kernels.Device, error) { return Open() }
