package main

import (
	"bytes"
	"go/format"
	"os"
	"text/template"
)

// writeSets writes the table of each machine's loops.
func writeSets(machines []*machine) error {
	var names []string
	for _, m := range machines {
		names = append(names, m.name)
	}
	var text bytes.Buffer
	if err := template.Must(template.ParseFiles("sets.go.tmpl")).Execute(&text, names); err != nil {
		return err
	}
	return os.WriteFile("../internal/simd/tables_amd64.go", must(format.Source(text.Bytes())), 0o644)
}
