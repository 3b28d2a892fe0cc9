package report

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
