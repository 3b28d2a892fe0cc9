package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func controlBy(t *testing.T, base *fuzzy.RuleBase) controller {
	t.Helper()
	system, err := base.Evaluator()
	if err != nil {
		t.Fatal(err)
	}
	return func(inputs ...float64) (float64, bool) {
		var action [1]float64
		fired := system.Evaluate(inputs, action[:])
		return action[0], fired
	}
}

func TestTeachersKnownAnswers(t *testing.T) {
	with := func(p *Plant, implication, aggregation fuzzy.Operator) *Plant {
		p.Teacher.Blocks[0].Implication, p.Teacher.Outputs[0].Aggregation = implication, aggregation
		return p
	}
	for _, c := range []struct {
		plant  *Plant
		rules  int
		inputs []float64
		want   float64
	}{
		{TrafficLight(), 3, []float64{0}, 20},
		{TrafficLight(), 3, []float64{50}, 25},
		{TrafficLight(), 3, []float64{130}, 33.461538},
		{TrafficLight(), 3, []float64{200}, 40},
		{with(TrafficLight(), fuzzy.AndProduct, fuzzy.OrSum), 3, []float64{130}, 33},
		{Pendulum(), 49, []float64{0.1, 0}, 5},
		{Pendulum(), 49, []float64{0.25, -0.4}, 9.127660},
		{CartPole(), 441, []float64{0.25, -0.4, 1, 0.5}, 15.130410},
		{Truck(), 35, []float64{20, 30}, -6},
		{Truck(), 35, []float64{30, 220}, -23.476190},
		{Truck(), 35, []float64{50, 90}, 0},
		{Truck(), 35, []float64{47, 85}, -5.899743},
		{with(Truck(), fuzzy.AndMin, fuzzy.OrMax), 35, []float64{47, 85}, -6.528836},
		{with(Truck(), fuzzy.AndProduct, fuzzy.OrSum), 35, []float64{47, 85}, -5.869565},
	} {
		teacher := c.plant.Teacher
		if got, _ := controlBy(t, teacher)(c.inputs...); !(math.Abs(got-c.want) <= 2e-6) || teacher.Len() != c.rules {
			t.Errorf("the %d rules of the %s give %v at %v, want %v", teacher.Len(), teacher.Name, got, c.inputs, c.want)
		}
	}
}

func TestPendulumKnownAnswers(t *testing.T) {
	for force, want := range map[float64]float64{0: 1.573785, 5: -5.701427} {
		if got := (pole{angle: 0.1}).pushed(force).rate / 0.02; math.Abs(got-want) > 2e-6 {
			t.Errorf("the force %v accelerates the pole by %v, want %v", force, got, want)
		}
	}
	plant := Pendulum()
	control, p := controlBy(t, plant.Teacher), pole{angle: 0.3}
	for range 10 {
		force, _ := control(p.angle, p.rate)
		p = p.pushed(force)
	}
	if math.Abs(p.angle-0.154364) > 2e-6 || math.Abs(p.rate+0.835715) > 2e-6 {
		t.Errorf("after 10 steps the state is %v", p)
	}
	if trial := plant.try(control, plant.starts[0]); !trial.Succeeded || trial.Steps != 25 {
		t.Error(trial.Story)
	}
	cross := plant.Teacher.Blocks[0].WithoutRules()
	for _, rule := range plant.Teacher.Blocks[0].All() {
		if rule.If.Clauses[0].Term == 3 || rule.If.Clauses[1].Term == 3 {
			cross.Add(rule)
		}
	}
	plant.Teacher.Blocks[0] = cross
	if trial := plant.try(controlBy(t, plant.Teacher), []float64{0.3, 1.5, 0, 0}); cross.Len() != 13 || trial.Succeeded || !strings.Contains(trial.Story, "no rule fired after 0 steps") {
		t.Errorf("with %d rules: %s", cross.Len(), trial.Story)
	}
}

func TestTeachersSucceedAndIdlersFail(t *testing.T) {
	for _, plant := range []*Plant{Pendulum(), CartPole(), Truck(), TrafficLight()} {
		for _, start := range plant.starts {
			if trial := plant.try(controlBy(t, plant.Teacher), start); !trial.Succeeded {
				t.Errorf("under the teacher: %s", trial.Story)
			}
			if trial := plant.try(func(...float64) (float64, bool) { return 0, true }, start); trial.Succeeded {
				t.Errorf("with no control: %s", trial.Story)
			}
		}
	}
}

func TestTruckKnownAnswers(t *testing.T) {
	plant := Truck()
	for i, steps := range []int{99, 103, 70} {
		trial := plant.try(controlBy(t, plant.Teacher), plant.starts[i])
		if trial.Steps != steps || math.Abs(trial.State[0]-50) > 0.01 || math.Abs(trial.State[2]-90) > 0.01 {
			t.Errorf("%s Want %d steps.", trial.Story, steps)
		}
	}
}

func TestAPlantRefusesAnotherPlantsModel(t *testing.T) {
	teacher := Truck().Teacher
	model, err := fuzzy.New(teacher.Schema(), teacher)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Pendulum().Run(model); err == nil || !strings.Contains(err.Error(), `"force"`) {
		t.Errorf("the error is %v", err)
	}
	if columns := Truck().Log(1).Columns(); !slices.Equal(columns, []string{"x", "heading", "steering"}) {
		t.Errorf("the log has the columns %q", columns)
	}
}

func ExamplePlant_Run() {
	truck := Truck()
	teacher, _ := fuzzy.New(truck.Teacher.Schema(), truck.Teacher)
	trials, _ := truck.Run(teacher)
	fmt.Println(trials[0].Story)
	// Output: From (20, 20) heading 30°, the truck docks after 99 steps, at x = 50.00 heading 90.00°.
}
