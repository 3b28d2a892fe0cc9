package formats

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
