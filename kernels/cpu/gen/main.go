// Command gen writes the assembly of package simd. Each loop is described once, and emitted for
// AVX2 and for AVX-512.
package main

import (
	"bytes"
	"go/ast"
	"go/constant"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"text/template"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
)

// sharedFile holds the types and constants that the assembly shares with its portable twin.
const sharedFile = "../internal/simd/types.go"

var simd = func() *types.Package {
	files := token.NewFileSet()
	source := must(parser.ParseFile(files, sharedFile, nil, 0))
	return must(new(types.Config).Check("simd", files, []*ast.File{source}, nil))
}()

// loops lists the emitters. Sets.go.tmpl puts what they emit in a simd.Set.
func (m *machine) loops() []func() {
	return append([]func(){
		m.transpose, m.transposeNarrow, m.prefetch, m.permute,
		m.multiply, m.distances, m.slopes, m.gram, m.dots, m.moments,
		m.powers, m.mix, m.unmix, m.weigh, m.drop, m.lowest,
		m.sum, m.product, m.exp2, m.adam, m.multiplyAdds, m.pairs,
		m.denseSigmoid, m.denseDamp, m.denseChoose, m.denseSquaredError, m.denseCrossEntropy, m.denseLinear,
		m.gates, m.rank, func() { m.tally(false) }, func() { m.tally(true) }, m.meet,
	}, m.composeLoops()...)
}

func main() {
	build.Package(sharedFile)
	build.ConstraintExpr("!purego")
	var names []string
	for _, m := range []*machine{{name: "AVX2", bytes: 32, registers: 16}, {name: "AVX512", bytes: 64, registers: 32}} {
		for _, emit := range m.loops() {
			emit()
			build.VZEROUPPER()
			build.RET()
		}
		names = append(names, m.name)
	}
	build.Generate()

	var sets bytes.Buffer
	check(template.Must(template.ParseFiles("sets.go.tmpl")).Execute(&sets, names))
	check(os.WriteFile("../internal/simd/tables_amd64.go", must(format.Source(sets.Bytes())), 0o644))
}

// function starts the machine's twin of a portable function.
func (m *machine) function(name, signature string) {
	build.Function(name + m.name)
	build.Attributes(attr.NOSPLIT)
	build.Pragma("noescape")
	build.SignatureExpr(signature)
	m.used = 0
}

// shared is the value of one of package simd's constants.
func shared(name string) float32 {
	value, _ := constant.Float32Val(simd.Scope().Lookup(name).(*types.Const).Val())
	return value
}

func count(name string) int { return int(shared(name)) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
