package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/cli"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// printScores prints a table for each score. A cross-validated one replaces that of the few validation rows.
func printScores(w io.Writer, r *trainer.Result) (err error) {
	table := func(title, folds string, scores *trainer.Comparison, spread *trainer.Spread) {
		if scores == nil || err != nil {
			return
		}
		model := cli.NamedScore{Name: "model", Score: scores.Model}
		if spread != nil {
			model.Spread = &fuzzy.Score{RMSE: spread.RMSE, R2: spread.R2}
			if spread.Accuracy != nil {
				model.Spread.Accuracy = *spread.Accuracy
			}
		}
		fmt.Fprintln(w)
		err = cli.PrintScores(w, fmt.Sprintf("%s (%d rows%s)", title, scores.Model.Rows, folds), model, rival(scores))
	}
	folded := func(title string, v *trainer.CrossValidated) {
		table(title, ", "+english.Plural(v.Folds, "fold", ""), &v.Comparison, v.Spread)
	}
	table("Training", "", r.Training, nil)
	if r.CrossValidated != nil {
		folded("Cross-validation", r.CrossValidated)
	} else {
		table("Validation", "", r.Validation, nil)
	}
	if r.NewIDs != nil {
		folded("New values of "+fuzzy.Printable(r.NewIDs.Column), r.NewIDs)
	}
	table("Test", "", r.Test, nil)
	if r.Outliers != nil && err == nil {
		_, err = fmt.Fprintf(w, "\nThe training table's outliers, %.2g%% of its rows, are in no score. "+
			"With them the RMSE would be %s.\n",
			100*r.Outliers.Share, strings.Trim(fmt.Sprintf("%.5g", r.Outliers.RMSE), "[]"))
	}
	return err
}

func rival(scores *trainer.Comparison) cli.NamedScore {
	switch {
	case scores.Line == nil:
		return cli.Baseline(scores.Model)
	case scores.Model.Classes != nil:
		return cli.NamedScore{Name: "logistic regression", Score: *scores.Line}
	}
	return cli.NamedScore{Name: "straight line", Score: *scores.Line}
}
