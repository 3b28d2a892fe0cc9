package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

func init() {
	recipes["rulenet"] = recipe{
		takes: "--from --hidden --points --no-hedges --data-share --least-firing --decompose --separately --norms --rate --epochs --batch",
		check: checkRuleNet, prepare: prepareRuleNet, plan: planRuleNet, rulesSuffice: true,
	}
}

func checkRuleNet(o Options) error {
	switch {
	case o.From == nil:
		return errors.New("--model rulenet learns from rules: name a .fll or .fis file with --from")
	case o.Points == 1 || o.Points > mostPoints:
		return fmt.Errorf("--points must be from 2 to %d", mostPoints)
	case o.DataShare >= 1 || o.LeastFiring > 1:
		return errors.New("--data-share must be under 1, and --least-firing at most 1")
	case o.Decompose != "" && o.Decompose != RelationMaps && o.Decompose != PerceptronMaps:
		return fmt.Errorf("--decompose %s is not a kind of map: choose from relation and perceptron", o.Decompose)
	case o.Separately && (o.Decompose == "" || o.Epochs > 0 || o.Batch > 0 || o.Rate > 0):
		return errors.New("--separately needs --decompose, and leaves out the training that --epochs, --batch and --rate are for")
	case o.Decompose == RelationMaps && len(o.Hidden) > 0:
		return errors.New("a relation has no --hidden layers: use --decompose perceptron")
	case o.Norms != nil && (o.Decompose != RelationMaps || *o.Norms != fuzzy.MinMax && *o.Norms != fuzzy.MaxProduct):
		return errors.New("here --norms is for --decompose relation, and is min-max or max-product")
	}
	return checkPerceptron(o)
}

// ruleBaseOf returns the rules of a system, or those that trained a network.
func ruleBaseOf(model *fuzzy.Model) (*fuzzy.RuleBase, error) {
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		return net.Rules, nil
	}
	base, err := model.RuleBase()
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	return base, nil
}

func prepareRuleNet(table *datasets.Table, spec datasets.Spec, o Options) (*datasets.Data, error) {
	base, err := ruleBaseOf(o.From)
	if err != nil {
		return nil, err
	}
	table, spec.Valid, spec.Test = table.WithCentroids(base), spec.Valid.WithCentroids(base), spec.Test.WithCentroids(base)
	data := &datasets.Data{Schema: base.Schema()}
	switch {
	case table != nil && o.Separately:
		return nil, errors.New("--separately trains each map on its rule alone, so it cannot use data; to score it, use --test")
	case table != nil:
		spec.Schema = &data.Schema
		return datasets.Prepare(table, spec)
	case spec.Valid != nil || o.DataShare > 0:
		return nil, errors.New("--valid and --data-share need a data file to train on; to score rules alone, use --test")
	case spec.Test != nil:
		data.Test, data.Notes, err = datasets.Encode(spec.Test, data.Schema, spec.Weight)
	}
	return data, err
}

// ruleNetRecipe is the state that the two runs of a rulenet job share.
type ruleNetRecipe struct {
	*job
	// net has stages without weights.
	net     *fuzzy.RuleNet
	stages  []*stagePlan
	teacher *teacher
	writer  setWriter
	random  *rand.Rand
	shape   string
}

// stagePlan is what a stage is trained on.
type stagePlan struct {
	fuzzy.Stage
	rules []numberedRule
	// pairs has the rules' own pairs of sets, and then a copy for each of hedgePowers.
	pairs []pairRows
	// start has the stage's first weights.
	start fuzzy.Stage
}

func planRuleNet(j *job) (plan, error) {
	base, err := ruleBaseOf(j.From)
	if err != nil {
		return plan{}, err
	}
	r := &ruleNetRecipe{job: j, net: &fuzzy.RuleNet{Rules: base}, random: rand.New(rand.NewPCG(j.Seed, 2))}
	if r.net.LeastFiring = j.LeastFiring; j.data.Rows.N == 0 {
		r.net.LeastFiring = cmp.Or(j.LeastFiring, 0.5)
	}
	rules := activeRules(base)
	if r.net.Stages, err = orderStages(base, rules); err != nil {
		return plan{}, err
	}
	if j.notes, err = samplePoints(r.net, rules, j.Points); err != nil {
		return plan{}, err
	}
	for v, input := range base.Inputs {
		if r.net.Points[v] == nil && !r.admit(v) {
			j.notes = append(j.notes, fmt.Sprintf("No rule names the input %q, so the network does not see it.", input.Name))
		}
	}
	for _, stage := range r.net.Stages {
		if err := r.planStage(&stagePlan{Stage: stage, rules: about(rules, stage.Outputs)}); err != nil {
			return plan{}, err
		}
	}
	r.writer = newSetWriter(r.net, j.data.Schema)
	r.teacher, err = newTeacher(r.net, rules)
	trainedOn := " on " + english.Plural(len(rules), "rule", "")
	if j.data.Rows.N > 0 {
		trainedOn += " and the data"
	}
	return plan{fit: r.fit, summary: func() string { return r.shape + trainedOn }, withoutLine: j.data.Rows.N == 0}, err
}

// admit gives every stage an input that no rule names, if there are data to learn its effect from.
func (r *ruleNetRecipe) admit(input int) bool {
	if r.data.Rows.N == 0 || r.Decompose != "" {
		return false
	}
	if r.net.Points[input], _ = pointsOf(r.net.Rules, input, r.Points); sampledLabels(r.net, input) == nil { // nor are there any without points
		r.net.Points[input] = nil
		return false
	}
	for i := range r.net.Stages {
		r.net.Stages[i].Inputs = append(r.net.Stages[i].Inputs, input)
	}
	return true
}

func (r *ruleNetRecipe) planStage(s *stagePlan) (err error) {
	const bytesPerValue = 16 // with the copies that mixing and the device make
	limit, width := min(mostPairValues, float64(r.memory())/bytesPerValue), r.net.Width(slices.Concat(s.Inputs, s.Outputs)...)
	asSets := fmt.Sprintf("the data, as sets of %d points in each row,", width)
	if err := r.checkMemory(asSets, bytesPerValue*float64(width)*float64(r.data.Rows.N), "use fewer rows or --points, or raise --memory"); err != nil {
		return err
	}
	p := newPairs(r.net, s.Stage)
	if err := p.add(s.rules, limit); err != nil && r.Decompose == "" {
		return err
	} else if err != nil {
		r.notes = append(r.notes, "The rules expand to too many pairs of sets, so the maps are trained together on numbers alone.")
	}
	r.notes, s.pairs = append(r.notes, p.notes...), []pairRows{p.rows}
	for _, hedge := range hedgePowers {
		s.pairs = append(s.pairs, p.hedged(hedge.word, hedge.power))
	}
	if r.stages, s.start = append(r.stages, s), s.Stage; r.Decompose != "" {
		s.start.Bank, err = r.newBank(s)
		return err
	}
	hidden := r.Hidden
	if len(hidden) == 0 {
		hidden = []int{min(max(4*p.rows.N, 32), 128)}
	}
	sizes := slices.Concat([]int{r.net.Width(s.Inputs...)}, hidden, []int{r.net.Width(s.Outputs...)})
	if err := r.checkLayers(sizes, 1, "--hidden"); err != nil {
		return err
	}
	s.start.Network = newPerceptron(sizes, r.random)
	return nil
}

func (r *ruleNetRecipe) fit(run run) (model *fuzzy.Model, steps int, err error) {
	net := *r.net
	net.Stages = nil
	for _, s := range r.stages {
		trained, taken := s.start, 0
		if !r.Separately {
			if trained, taken, err = r.fitStage(s, run); err != nil {
				return nil, 0, r.stoppedIn(net, err)
			}
		}
		net.Stages, steps = append(net.Stages, trained), steps+taken
	}
	if net.Fit, r.shape, r.findings = r.measureFit(&net), net.Shape(), nil; net.Fit != nil {
		r.findings = []string{net.Fit.String()}
	}
	if model, err = fuzzy.New(r.data.Schema, &net); err != nil {
		return nil, 0, err
	}
	share, err := uncoveredShare(model, rand.New(rand.NewPCG(r.Seed, 5)))
	if share > 0 && net.LeastFiring > 0 {
		r.findings = append(r.findings, fmt.Sprintf("On %.3g%% of random numbers in the inputs' ranges no rule fires to %g (--least-firing), so the answer is not known.", 100*share, net.LeastFiring))
	}
	return model, steps, err
}

// stoppedIn makes the job's best model so far a whole one, from the stages that are done, the one
// that was stopped, and the starts of the rest.
func (r *ruleNetRecipe) stoppedIn(net fuzzy.RuleNet, cause error) error {
	if stage, found := r.bestSoFar.(stageSnapshot); found {
		net.Stages = append(net.Stages, fuzzy.Stage(stage))
		for _, s := range r.stages[len(net.Stages):] {
			net.Stages = append(net.Stages, s.start)
		}
		r.bestSoFar = finished{&net}
	}
	return cause
}

func (r *ruleNetRecipe) fitStage(s *stagePlan, run run) (fuzzy.Stage, int, error) {
	b, rate, n := budget{steps: 6000, batch: 1024}, 0.1, stageNetwork(s.start)
	if r.Decompose != "" {
		b, n = budget{steps: 1500, batch: 256}, r.bankNetwork(s.start)
	}
	if r.Decompose == RelationMaps {
		rate = 0.01
	}
	b.batch = cmp.Or(r.Batch, b.batch)
	data := r.writer.blurred(s.Stage, run.rows, rand.New(rand.NewPCG(r.Seed, 4)))
	collectIfLarge(data.N * r.net.Width(s.Inputs...)) // the sets of the run before
	rows := mix(b.batch, r.net.Width(s.Inputs...), r.net.Width(s.Outputs...), append(r.ruleRows(s, run.rows), portion{data, r.dataShare(), r.writer.sets(s.Stage)})...)
	if rows.N == 0 {
		return s.Stage, 0, fmt.Errorf("rule %d never fires, nor does any other for its conclusion", s.rules[0].number)
	}
	const leastPasses = 5
	if b.batch = min(b.batch, rows.N); r.Epochs > 0 {
		b.steps = ceilDiv(r.Epochs*rows.N, b.batch)
	} else {
		b.steps = max(b.steps, ceilDiv(leastPasses*rows.N, b.batch))
	}
	run.variant = fmt.Sprint("stage for ", s.Outputs)
	trained, err := r.trainStage(n, rows, b, cmp.Or(r.Rate, rate), run)
	return trained, b.steps, err
}

func stageNetwork(start fuzzy.Stage) network {
	return perceptronNetwork(start.Network, CrossEntropy, 0, func(trained fuzzy.Perceptron) snapshot {
		return stageSnapshot{Inputs: start.Inputs, Outputs: start.Outputs, Network: trained}
	})
}

// stageSnapshot is a part of a system.
type stageSnapshot fuzzy.Stage

func (s stageSnapshot) system() fuzzy.System {
	return &fuzzy.RuleNet{Stages: []fuzzy.Stage{fuzzy.Stage(s)}}
}

// trainStage takes every step of the budget. Stopping where validation rows say would leave the rules half learnt.
func (j *job) trainStage(n network, rows datasets.Rows, b budget, rate float64, r run) (fuzzy.Stage, error) {
	d, err := j.newDescent(n, rows, datasets.Rows{}, b, graph.Adam{Rate: warmCosine(rate, b.steps)})
	if err != nil {
		return fuzzy.Stage{}, err
	}
	r.valid, r.steps = datasets.Rows{}, b.steps
	last, _, err := j.descend(d, r, b)
	if err != nil {
		return fuzzy.Stage{}, err
	}
	return fuzzy.Stage(last.(stageSnapshot)), nil
}

func (r *ruleNetRecipe) dataShare() float64 {
	if r.data.Rows.N == 0 {
		return 0
	}
	return cmp.Or(r.DataShare, 0.5)
}

// ruleRows shares the rules' part of the loss among their pairs, and what they infer from numbers
// where the data are silent.
func (r *ruleNetRecipe) ruleRows(s *stagePlan, data datasets.Rows) []portion {
	numbers, kept := r.teacher.numberRows(s, rand.New(rand.NewPCG(r.Seed, 3)), r.writer.covers(s.Stage, data))
	share, ofNumbers, pairs := 1-r.dataShare(), kept/5, s.pairs
	if r.NoHedges || r.Decompose == RelationMaps { // no relation can take "very A" to "very B"
		pairs = pairs[:1]
	}
	portions := []portion{{rows: numbers, share: share * ofNumbers}}
	for _, rows := range pairs {
		portions = append(portions, rows.byRule(share*(1-ofNumbers)/float64(len(pairs)))...)
	}
	return portions
}
