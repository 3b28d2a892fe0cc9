package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fuzzygrad/fuzzygrad/internal/cli"
)

// checkOrder refuses a model among the arguments that follow MODEL, going by first bytes alone.
func (a *modelArgument) checkOrder(context *kong.Context) error {
	command := context.Selected()
	for _, argument := range command.Positional[1:] {
		paths, _ := argument.Target.Interface().([]string)
		for _, path := range paths {
			switch {
			case !isModel(path):
			case isModel(a.Model):
				return cli.Usagef("%s and %s are both models; give one", a.Model, path)
			default:
				const swapped = "%[1]s is the model and %[2]s is not, and the model comes first: fuzzy %[3]s %[1]s %[2]s"
				return cli.Usagef(swapped, path, a.Model, command.Name)
			}
		}
	}
	return nil
}

// isModel looks only into a regular file, since a pipe can be read just once.
func isModel(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	kind := cli.ModelFile
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".fis" || extension == ".fll" {
		kind = cli.KindByExtension(path)
	}
	holds, _ := kind.Holds(path) // whatever reads the file reports a failure
	return holds
}
