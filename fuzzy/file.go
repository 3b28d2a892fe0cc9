package fuzzy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// format is the version of the model file that this package writes, and the newest that it reads.
const format = 2

// modelFile is a model as JSON. S is the system as its kind stores it, or still undecoded.
type modelFile[S any] struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
	Schema
	System  S       `json:"system"`
	History History `json:"history,omitzero"`
}

// storable is a system whose file has a layout of its own.
type storable interface {
	// stored returns the value that a model file holds as JSON, and restore reads that JSON.
	stored() any
	restore(data []byte) error
}

// asItIs stores a system as its own JSON.
type asItIs struct{ system System }

func (a asItIs) stored() any               { return a.system }
func (a asItIs) restore(data []byte) error { return decodeStrictly(data, a.system) }

func layoutOf(system System) storable {
	if own, ok := system.(storable); ok {
		return own
	}
	return asItIs{system}
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotReadModel(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, cannotReadModel(path, err)
	}
	model, err := read(file, info.Size())
	if errors.As(err, new(*fs.PathError)) {
		return nil, cannotReadModel(path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

func cannotReadModel(path string, err error) error {
	return fmt.Errorf("cannot read the model %s: %w", path, withoutPath(err))
}

// Decode reads the contents of a model file, such as one embedded in a program.
func Decode(data []byte) (*Model, error) { return read(bytes.NewReader(data), int64(len(data))) }

func read(source io.Reader, size int64) (*Model, error) {
	buffered := bufio.NewReader(source)
	if err := checkStart(buffered); err != nil {
		return nil, err
	}
	data, bulk, err := readWithBulk(buffered, size)
	if err != nil {
		return nil, err
	}
	var file modelFile[json.RawMessage]
	err = decodeStrictly(data, &file) // an unknown field does not stop the others being read
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("damaged model file: line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	case file.Format > format:
		return nil, fmt.Errorf("the model has format %d, and this version reads only up to format %d; upgrade fuzzygrad", file.Format, format)
	case file.Format < 1:
		return nil, errors.New(`not a model file: it has no "format" number`)
	case err != nil:
		return nil, damaged(err)
	}
	empty, ok := kinds[file.Kind]
	if !ok {
		return nil, fmt.Errorf("this version does not know models of the kind %q; upgrade fuzzygrad", file.Kind)
	}
	system := empty()
	if err := layoutOf(system).restore(file.System); err != nil {
		return nil, damaged(err)
	}
	if system, ok := system.(bulky); ok && bulk != nil {
		*system.bulk() = bulk
	}
	model, err := New(file.Schema, system)
	if err != nil {
		return nil, damaged(err)
	}
	return model.WithHistory(file.History), nil
}

// checkStart drops any byte-order mark, and refuses a file that is no JSON object before it is read.
func checkStart(source *bufio.Reader) error {
	start, err := source.Peek(source.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	text := bytes.TrimPrefix(start, []byte("\uFEFF"))
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return errors.New("not a model file: expected the JSON that train writes " +
			"(a .fis or .fll system is known by that extension)")
	}
	_, err = source.Discard(len(start) - len(text))
	return err
}

func damaged(err error) error { return fmt.Errorf("damaged model file: %w", err) }

// decodeStrictly refuses unknown fields and anything after the value.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if (err != nil || len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0) && !json.Valid(data) {
		return json.Unmarshal(data, into) // for its error, which has a position
	}
	return err
}

// Encode returns the contents of the model's file. Equal models give equal bytes.
func (m *Model) Encode() ([]byte, error) {
	var file bytes.Buffer
	err := m.write(&file)
	return file.Bytes(), err
}

func (m *Model) write(w io.Writer) error {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(modelFile[any]{format, m.kind, m.Schema(), layoutOf(m.system).stored(), m.history}); err != nil {
		return err
	}
	var bulk []float32
	if system, ok := m.system.(bulky); ok {
		bulk = *system.bulk()
	}
	return writeWithBulk(w, indent(compact.Bytes()), bulk)
}

// indent lays out a model file with a line for each column and each row of a matrix: those are
// the members of the top object's members, and of the arrays inside them that hold more.
func indent(compact []byte) []byte {
	out := make([]byte, 0, len(compact)+len(compact)/16)
	var broken []bool // for each open bracket, whether its members get lines of their own
	separate := func(inline string, onLines bool) {
		if !onLines {
			out = append(out, inline...)
			return
		}
		out = append(append(out, '\n'), bytes.Repeat([]byte("  "), len(broken))...)
	}
	for i := 0; i < len(compact); i++ {
		c := compact[i]
		if c == '}' || c == ']' {
			onLines := broken[len(broken)-1]
			broken = broken[:len(broken)-1]
			separate("", onLines)
		}
		switch out = append(out, c); c {
		case '"':
			end := i + 1
			for ; compact[end] != '"'; end++ {
				if compact[end] == '\\' {
					end++
				}
			}
			out, i = append(out, compact[i+1:end+1]...), end
		case '{', '[':
			broken = append(broken, len(broken) < 2 || compact[i+1] == '[' || len(broken) == 2 && compact[i+1] == '{')
			separate("", broken[len(broken)-1])
		case ',':
			separate(" ", broken[len(broken)-1])
		case ':':
			out = append(out, ' ')
		}
	}
	return out
}

// withoutPath drops the operation and path from a file error, for messages that name the file.
func withoutPath(err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr):
		return pathErr.Err
	case errors.As(err, &linkErr):
		return linkErr.Err
	}
	return err
}
