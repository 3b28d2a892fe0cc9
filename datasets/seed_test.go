package datasets

import _ "github.com/fuzzygrad/fuzzygrad/internal/testseed"
