// Package fuzzy holds trained fuzzy models in plain Go: it loads and saves them, predicts, scores,
// and puts their rules and decisions into words. It imports only the standard library.
//
// A [Model] is a [System], the rules of one kind ([Sugeno], [RuleBase], [Logic], [Relation],
// [RuleNet] or [Membership]), with a [Schema], which knows the columns that it was trained on. Systems,
// but for a RuleBase and a RuleNet, work in scaled units.
// Models take and give raw values in the user's units, and compute in float64.
//
// # Rows
//
// A row is one float64 for each of Schema.Inputs, in that order; [Schema.Row] makes one from
// names. NaN is a missing value: see [Column] and [Indicator]. A text input is the index of its
// category, which [Column.Category] looks up. A batch is rows laid end to end.
//
// A prediction is one value for each output or, for a classifier, the probability of each class;
// [Schema.Class] names the winner. It comes with a [Status], which flags an extrapolation or a
// row on which no rule fired.
//
// # Reading a model
//
// [Model.Rules] and [Model.Explain] are exact, and also write themselves as JSON.
// [Model.WriteAbridgedRules] and [Model.ExplainAbridged] are shorter to read. A [Survey] ranks the
// rules on some rows, and [Model.History] has the learning curve.
//
// # Rule bases
//
// A [RuleBase] is any Mamdani or Sugeno system as plain data. An [Evaluator] runs one directly, and
// New(base.Schema(), base) makes it a model. Its inputs may be whole fuzzy sets: see [Model.Given],
// and [Model.Read] for words such as "very good". A [RuleNet] is a network that has learnt a rule base;
// [Model.Answers] gives the sets that it concludes, with their labels.
//
// # Fuzzy sets
//
// [Gaussian], [Trapezoid], [Bell] and [Sigmoid] are the shapes; [EvenGaussians], [EvenTriangles]
// and [LabelNames] partition a range; a [Defuzzifier] turns a sampled set into a number.
package fuzzy
