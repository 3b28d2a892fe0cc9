package kernels

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
