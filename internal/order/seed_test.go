package order

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
