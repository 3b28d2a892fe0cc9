package formats

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"strings"
)

// enginePrefix starts the names of the files that are copied from package fuzzy.
const enginePrefix = "engine_"

// copyEngine moves source files of package fuzzy to another package, making what they declare private.
func copyEngine(sources map[string]string, packageName string) (map[string][]byte, error) {
	positions := token.NewFileSet()
	parsed, declared := map[string]*ast.File{}, map[string]bool{}
	for name, text := range sources {
		file, err := parser.ParseFile(positions, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		parsed[name] = file
		for _, identifier := range declarations(file) {
			declared[identifier.Name] = true
		}
	}
	files := map[string][]byte{}
	for name, file := range parsed {
		makePrivate(file, declared)
		file.Name.Name = packageName
		text := bytes.NewBufferString(generatedMark + "\n\n")
		if err := format.Node(text, positions, file); err != nil {
			return nil, err
		}
		files[enginePrefix+name] = text.Bytes()
	}
	return files, nil
}

// declarations lists the functions, types, constants and variables of a file.
func declarations(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name)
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

// makePrivate renames the declared names, but not the fields and methods that share one.
func makePrivate(file *ast.File, declared map[string]bool) {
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
			if declared[node.Name] && !members[node] {
				node.Name = private(node.Name)
			}
		}
		return true
	})
	for _, group := range file.Comments {
		if words := strings.SplitN(group.List[0].Text, " ", 3); len(words) == 3 && declared[words[1]] {
			group.List[0].Text = "// " + private(words[1]) + " " + words[2]
		}
	}
}
