package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var parsers = map[string]func([]byte) (*fuzzy.RuleBase, error){".fis": ParseFIS, ".fll": ParseFLL}

// Load reads any model: a .fis file of MATLAB or Octave, a .fll file of fuzzylite, or under any
// other name a model file. The system of the first two is a *fuzzy.RuleBase.
func Load(path string) (*fuzzy.Model, error) {
	parse := parsers[strings.ToLower(filepath.Ext(path))]
	if parse == nil {
		return fuzzy.Load(path)
	}
	data, err := os.ReadFile(path)
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return nil, fmt.Errorf("cannot read the model %s: %w", path, pathErr.Err)
	}
	base, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	model, err := fuzzy.New(base.Schema(), base)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// writerOf makes a row of fileWriters from the encoder of a format of rules.
func writerOf(encode func(*fuzzy.RuleBase) ([]byte, []string, error)) func(*fuzzy.Model, string) (string, error) {
	return func(model *fuzzy.Model, path string) (string, error) {
		base, err := model.RuleBase()
		if err != nil {
			return "", fmt.Errorf("cannot export to %s: %w", path, err)
		}
		base.Name = cmp.Or(base.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		data, notes, err := encode(base)
		if err != nil {
			return "", fmt.Errorf("cannot export to %s: %w", path, err)
		}
		return strings.Join(append([]string{"wrote " + path}, notes...), "\n"), fuzzy.WriteFile(path, data)
	}
}
