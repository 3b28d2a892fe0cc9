// Package datasets takes tables of measurements to the numbers that training needs, and applies
// trained models to tables.
//
// A [Table] comes from [ReadFiles], [Read] or [NewTable], or from generators such as [MackeyGlass]
// and [Friedman]. It holds each cell as a float64 or a word, and never changes. A large one that
// was read lies in a temporary file, which [Table.Close] frees. A [Dialect] overrules what is
// sniffed from a file, such as its delimiter.
//
// [Prepare] chooses the inputs and targets, learns a [fuzzy.Schema] for them, sets validation rows
// aside, and returns scaled float32 [Rows], or a [Spool] of them if they exceed [Spec.Memory].
// [Predict] and [Score] find a model's columns in a table by name, in any order and letter case,
// or by position if the table has no header.
//
// Nothing is mended in silence. Every value filled, row skipped and column left out is counted in
// the notes that these calls return, for the caller to show. What cannot be read safely, such as
// a word in a numeric column, is an error that names the file, the line and the column.
package datasets
