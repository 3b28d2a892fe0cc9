package trainer

import "time"

// share is how much of its phase is done.
func (p Progress) share() float64 { return float64(p.Step) / float64(max(p.Steps, 1)) }

func (j *job) report(p Progress) {
	if j.Progress != nil {
		j.reported = time.Now()
		j.Progress(p)
	}
}

// reportIfDue breaks a second's silence.
func (j *job) reportIfDue(p Progress) {
	if time.Since(j.reported) >= time.Second {
		j.report(p)
	}
}

// eachSecond passes on the progress of a part of some work, at most once a second, as that of the whole.
func eachSecond(report func(Progress), whole func(part Progress) Progress) func(Progress) {
	if report == nil {
		return nil
	}
	reported := time.Now()
	return func(p Progress) {
		if time.Since(reported) >= time.Second {
			reported = time.Now()
			report(whole(p))
		}
	}
}

// percentDone is the progress of a phase whose steps are no batches.
func percentDone(phase Phase, percent int, loss, validation float64) Progress {
	return Progress{Phase: phase, Step: percent, Steps: 100, Stride: percent, Loss: loss, Validation: validation}
}
