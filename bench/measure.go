package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"slices"
	"time"
)

const mostSteps = 200

// medianSeconds times a step as peers.py does.
func medianSeconds(run func(steps int) error) (float64, error) {
	times, err := stepSeconds(run, 5, 100*time.Millisecond)
	return times[len(times)/2], err
}

// stepSeconds returns the sorted times of a step in some runs, each of about the given length.
func stepSeconds(run func(steps int) error, runs int, length time.Duration) (times []float64, err error) {
	each := func(steps int) float64 {
		start := time.Now()
		if err == nil {
			err = run(steps)
		}
		return time.Since(start).Seconds() / float64(steps)
	}
	if *quick {
		return []float64{each(1)}, err
	}
	each(1)
	steps := int(max(1, math.Min(mostSteps, length.Seconds()/each(1))))
	for range runs {
		times = append(times, each(steps))
	}
	slices.Sort(times)
	return times, err
}

// peakMemory is the most that has been resident, as Linux reports it.
func peakMemory() (string, error) {
	status, err := os.Open("/proc/self/status")
	if err != nil {
		return "", err
	}
	defer status.Close()
	var kilobytes int
	for lines := bufio.NewScanner(status); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), "VmHWM: %d", &kilobytes); err == nil {
			break
		}
	}
	return fmt.Sprintf("%d MB", kilobytes/1024), nil
}
