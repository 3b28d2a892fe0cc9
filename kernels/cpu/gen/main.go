// Command gen writes the assembly of package simd. Each loop is described once, and emitted for
// AVX2 and for AVX-512.
package main

import (
	"flag"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"log"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
)

// sharedFile holds the types and constants that the assembly shares with its portable twin.
const sharedFile = "../internal/simd/types.go"

var simd *types.Package

// families holds the emitters of each assembly file. A family's source adds its entry.
var families = map[string]func(*machine) []func(){
	"loops": func(m *machine) []func() {
		return []func(){
			m.transpose, m.transposeNarrow, m.prefetch, m.permute,
			m.multiply, m.distances, m.slopes, m.gram, m.dots, m.moments,
			m.powers, m.mix, m.unmix, m.weigh, m.drop, m.lowest,
			m.sum, m.product, m.exp2, m.adam,
			m.multiplyAdds, m.pairs,
		}
	},
}

func main() {
	family := flag.String("family", "", "the family of loops to write")
	flag.Parse()
	files := token.NewFileSet()
	source := must(parser.ParseFile(files, sharedFile, nil, 0))
	simd = must(new(types.Config).Check("simd", files, []*ast.File{source}, nil))

	build.Package(sharedFile)
	build.ConstraintExpr("!purego")
	machines := []*machine{{name: "AVX2", bytes: 32, registers: 16}, {name: "AVX512", bytes: 64, registers: 32}}
	if err := writeSets(machines); err != nil {
		log.Fatal(err)
	}
	for _, m := range machines {
		for _, emit := range families[*family](m) {
			emit()
			build.VZEROUPPER()
			build.RET()
		}
	}
	build.Generate()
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

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
