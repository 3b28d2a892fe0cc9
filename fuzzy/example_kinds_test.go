package fuzzy_test

import (
	"fmt"
	"log"
	"os"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ExampleRelation() {
	model, err := fuzzy.New(
		fuzzy.Schema{Inputs: fuzzy.GradeColumns("cold", "hot"), Outputs: fuzzy.GradeColumns("slow", "fast")},
		&fuzzy.Relation{Rows: 2, Cols: 2, Matrix: []float32{0.9, 0.1, 0.3, 1}})
	if err != nil {
		log.Fatal(err)
	}
	explanation, err := model.Explain([]float64{0.2, 0.7}, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(explanation.Prediction)
	fmt.Println(explanation.Winners[0])
	// Output:
	// [0.3 0.7]
	// slow = 0.3, from hot: the lesser of its grade 0.7 and the entry 0.3
}

func ExampleRecaller_Recall() {
	model, err := fuzzy.Load("testdata/relation.json")
	if err != nil {
		log.Fatal(err)
	}
	recaller, err := model.Recaller()
	if err != nil {
		log.Fatal(err)
	}
	pair, err := recaller.Recall([]float64{0.1, 0.3, 0.2, 0, 0.7, 0.5}, false)
	fmt.Println(pair.Input, pair.Output, pair.Settled, err)
	// Output: [0.1 0.3 0.2 0 0.4 0.4] [0.4 0.2 0.1 0] true <nil>
}

func ExampleLogic() {
	sets := fuzzy.EvenTriangles(10, 30, 2)
	model, err := fuzzy.New(
		fuzzy.Schema{Inputs: []fuzzy.Column{{Name: "room", Scale: 1}}, Outputs: []fuzzy.Column{{Name: "fan", Categories: []string{"off", "on"}}}},
		&fuzzy.Logic{
			Labels:    [][]fuzzy.Label{{{Name: "cool", Set: sets[0]}, {Name: "warm", Set: sets[1]}}},
			Layers:    []fuzzy.LogicLayer{{Inputs: 2, Neurons: 2, Weights: []float64{0, 0.1, 0, 0.9}}},
			Otherwise: []float64{0.4, 0},
		})
	if err != nil {
		log.Fatal(err)
	}
	if err := model.WriteRules(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1. IF room is warm THEN fan is on [confidence 0.9]
	// 2. OTHERWISE fan is off [confidence 0.4]
	//
	// Grades of the labels, in straight lines between these points
	//   room is warm: 0 below 10, 1 from 30
	//
	// AND is the minimum, and OR the maximum.
}

func ExampleModel_WithFallback() {
	model, err := fuzzy.Load("testdata/logic-regression.json")
	if err != nil {
		log.Fatal(err)
	}
	row, power := []float64{20, 0, 0}, make([]float64, 1)
	_, err = model.Predict(row, power)
	fmt.Println(err)
	if model, err = model.WithFallback("450"); err != nil {
		log.Fatal(err)
	}
	status, err := model.Predict(row, power)
	fmt.Println(power, status == fuzzy.Defaulted, err)
	// Output:
	// no rule fired
	// [450] true <nil>
}
