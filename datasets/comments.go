package datasets

import (
	"bytes"
	"fmt"
	"regexp"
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

// skipComments drops the comments at the top. The last may hold the names, as NumPy writes them:
// then it is kept, and named is true.
func (d *dialect) skipComments(records []record, text []byte, complete func([]string) bool) (_ []record, named bool) {
	for ; len(records) > 1; records = records[1:] {
		names, prose := records[0].cells, d.isProse(lineOf(text, records[0].line))
		if !isComment(names) && !prose {
			break
		}
		if len(names[0]) == 1 && d.separator == blanks {
			names = names[1:]
		}
		if !prose && filled(names) > 0 && complete(names) && !isComment(records[1].cells) && headerEvidence(records[1:]) < fair {
			d.notes = append(d.notes, fmt.Sprintf("%s: took the column names from the comment on line %d", d.file, records[0].line))
			records[0].cells = names
			return records, true
		}
	}
	return records, false
}

func lineOf(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return string(bytes.TrimSpace(line))
		}
	}
	return ""
}

var (
	// sentence matches a comment with what names lack: small words, a capital that only the first
	// word has, a label, a full stop, or a word that begins with a digit, such as a date.
	sentence = regexp.MustCompile(`^(#|%|//)(` +
		`.*\pL.* (the|of|by|from|with|for|and|on|are|was|were)\b|` +
		` ?(\p{Lu}\p{Ll}{2,}(,? \p{Ll}{3,})+$|(?i:the|this|these|data|generated|exported|created|measured|recorded|saved) )|` +
		` (\S*:|.*\pL{3}\.$|(.* )?[-+]?\d))`)
	// tight matches a separator with no space after it, as in names and not in sentences.
	tight = regexp.MustCompile(`[,;|]\S|\t`)
)

// isProse reports a comment that reads as a remark, however many cells it splits into.
func (d *dialect) isProse(line string) bool {
	return sentence.MatchString(line) && (d.separator == blanks || !tight.MatchString(line))
}
