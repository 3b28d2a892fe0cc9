package fuzzy

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
