package datasets

import (
	"fmt"
	"slices"
	"strings"
)

// isComment reports a line that begins as comments do in MATLAB's, NumPy's and gnuplot's data.
func isComment(cells []string) bool {
	return slices.ContainsFunc([]string{"#", "%", "//"}, func(mark string) bool {
		return cells[0] == mark || strings.HasPrefix(cells[0], mark+" ") ||
			strings.HasPrefix(cells[0], mark) && len(cells) == 1 && mark != "#"
	})
}

func withoutComments(records []record) []record {
	for len(records) > 1 && isComment(records[0].cells) {
		records = records[1:]
	}
	return records
}

// skipComments drops the comments at the top. The last may hold the names, as NumPy writes them:
// then it is kept, and named is true.
func (p *parser) skipComments(records []record, complete func([]string) bool) (_ []record, named bool) {
	for ; len(records) > 1; records = records[1:] {
		names := records[0].cells
		if !isComment(names) {
			break
		}
		if len(names[0]) == 1 && p.Delimiter == blanks {
			names = names[1:]
		}
		// Octave's last comment, "# columns: 2", names nothing.
		if filled(names) > 0 && !strings.HasSuffix(names[0], ":") && complete(names) && !isComment(records[1].cells) &&
			p.headerEvidence(records[1:]) < fair {
			p.notes = append(p.notes, fmt.Sprintf("%s: took the column names from the comment on line %d "+
				"(--header overrides this)", p.file, records[0].line))
			records[0].cells = names
			return records, true
		}
	}
	return records, false
}
