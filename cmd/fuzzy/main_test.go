package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fuzzy": main}) }

// Every script starts with a regression model, power.json, a classifier, alarm.json, and the
// fixtures of the other kinds.
func TestScripts(t *testing.T) {
	models := map[string]string{"power.json": "../../fuzzy/testdata/format1.json", "alarm.json": "testdata/alarm.json"}
	for _, name := range []string{"relation.json", "logic.json", "logic-regression.json", "rulenet.json"} {
		models[name] = "../../fuzzy/testdata/" + name
	}
	for _, name := range []string{"heater.fis", "greenhouse.fll"} {
		models[name] = "../../formats/testdata/" + name
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for name, path := range models {
				data, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), data, 0o666); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
