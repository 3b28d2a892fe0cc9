package formats

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// enginePrefix starts the names of the files that are copied from package fuzzy.
const enginePrefix = "engine_"

// copyEngine moves the files of fuzzy.Engine that a system needs to another package, making what they
// declare private. A file is needed if it declares a name that is used, or a method of that type.
func copyEngine(system fuzzy.System, packageName string) (map[string][]byte, error) {
	names, err := fs.Glob(fuzzy.Engine(), "*.go")
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	parsed, declaring := map[string]*ast.File{}, map[string][]string{}
	for _, name := range names {
		text, err := fs.ReadFile(fuzzy.Engine(), name)
		if err != nil {
			return nil, err
		}
		if parsed[name], err = parser.ParseFile(positions, name, text, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		for _, identifier := range declarations(parsed[name]) {
			declaring[identifier.Name] = append(declaring[identifier.Name], name)
		}
	}
	typeName := reflect.TypeOf(system).Elem().Name()
	if declaring[typeName] == nil {
		return nil, fmt.Errorf("cannot export: no %s*.go file of package fuzzy declares %s", enginePrefix, typeName)
	}
	files := map[string][]byte{}
	for needed := slices.Concat(declaring["predictor"], declaring[typeName]); len(needed) > 0; needed = needed[1:] {
		if file := parsed[needed[0]]; files[needed[0]] == nil {
			needed = append(needed, makePrivate(file, declaring)...)
			file.Name.Name = packageName
			text := bytes.NewBufferString(generatedMark + "\n\n")
			if err := format.Node(text, positions, file); err != nil {
				return nil, err
			}
			files[needed[0]] = text.Bytes()
		}
	}
	return files, nil
}

// declarations lists the functions, types, constants and variables of a file, and the types of its methods.
func declarations(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name)
			} else if pointer, ok := node.Recv.List[0].Type.(*ast.StarExpr); ok {
				names = append(names, pointer.X.(*ast.Ident))
			} else {
				names = append(names, node.Recv.List[0].Type.(*ast.Ident))
			}
		case *ast.TypeSpec:
			names = append(names, node.Name)
		case *ast.ValueSpec:
			names = append(names, node.Names...)
		default:
			return true
		}
		return false
	})
	return names
}

// makePrivate renames the declared names, but not the fields and methods that share one. It
// returns the files that declare them.
func makePrivate(file *ast.File, declaring map[string][]string) (used []string) {
	members := map[*ast.Ident]bool{}
	markFields := func(fields *ast.FieldList) {
		for _, field := range fields.List {
			for _, name := range field.Names {
				members[name] = true
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			members[node.Sel] = true
		case *ast.FuncDecl:
			members[node.Name] = node.Recv != nil
		case *ast.StructType:
			markFields(node.Fields)
		case *ast.InterfaceType:
			markFields(node.Methods)
		case *ast.KeyValueExpr:
			if key, ok := node.Key.(*ast.Ident); ok {
				members[key] = true
			}
		case *ast.Ident:
			if declaring[node.Name] != nil && !members[node] {
				used, node.Name = append(used, declaring[node.Name]...), private(node.Name)
			}
		}
		return true
	})
	for _, group := range file.Comments {
		if words := strings.SplitN(group.List[0].Text, " ", 3); len(words) == 3 && declaring[words[1]] != nil {
			group.List[0].Text = "// " + private(words[1]) + " " + words[2]
		}
	}
	return used
}
