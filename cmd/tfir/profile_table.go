package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"golang.org/x/exp/slices"
)

// minorShare is the part of a run under which a step shares a row with others of its kind.
const minorShare = 0.005

// profileRow is the sum of some steps, under the name and source of the first.
type profileRow struct {
	profileStep
	count int
}

func (r *profileRow) add(step profileStep) {
	if r.count++; r.count == 1 {
		r.profileStep = step
		return
	}
	r.MedianNS, r.Flops, r.Bytes = r.MedianNS+step.MedianNS, r.Flops+step.Flops, r.Bytes+step.Bytes
}

// profileRows returns a row for each major step in order, and then one for each kind of
// minor step, the costliest first.
func profileRows(steps []profileStep, totalNS float64) []profileRow {
	var major, minor []profileRow
	for _, step := range steps {
		if step.MedianNS >= minorShare*totalNS {
			major = append(major, profileRow{step, 1})
			continue
		}
		kind := slices.IndexFunc(minor, func(r profileRow) bool { return r.Name == step.Name && r.Native == step.Native })
		if kind < 0 {
			kind, minor = len(minor), append(minor, profileRow{})
		}
		minor[kind].add(step)
	}
	slices.SortStableFunc(minor, func(a, b profileRow) int { return cmp.Compare(b.MedianNS, a.MedianNS) })
	return append(major, minor...)
}

func (r *profileRow) label() string {
	if r.count == 1 {
		return shown(r.Name)
	}
	return fmt.Sprintf("%s × %d", shown(r.Name), r.count)
}

func (r *profileRow) code() string {
	if r.Native {
		return "native"
	}
	return "portable"
}

func (r *profileRow) source() string {
	switch {
	case r.Source == "":
		return "-"
	case r.count > 1:
		return shown(r.Source) + ", ..."
	}
	return shown(r.Source)
}

// rate returns the billions of something per second, with their part of the ceiling unless that is 0.
func (r *profileRow) rate(amount int64, ceiling float64) string {
	perNS := float64(amount) / max(r.MedianNS, 1)
	switch {
	case amount == 0:
		return "-"
	case ceiling == 0:
		return fmt.Sprintf("%.1f", perNS)
	}
	return fmt.Sprintf("%.1f %6s", perNS, fmt.Sprintf("(%.0f%%)", 100*perNS/ceiling))
}

// printProfile prints nothing for no steps. The ceilings may be nil.
func printProfile(w io.Writer, steps []profileStep, c *ceilings) error {
	if len(steps) == 0 {
		return nil
	}
	var total profileRow
	for _, step := range steps {
		total.add(step)
	}
	rows, width := profileRows(steps, total.MedianNS), len("step")
	for _, row := range rows {
		width = max(width, len([]rune(row.label())))
	}
	rates := "GFLOP/s (peak)\tGB/s (cache)"
	if c == nil {
		c, rates = &ceilings{}, "GFLOP/s\tGB/s"
	}
	costs := func(r profileRow) string {
		return fmt.Sprintf("%.1f\t%.1f%%\t%s\t%s",
			r.MedianNS/1e3, 100*r.MedianNS/max(total.MedianNS, 1), r.rate(r.Flops, c.GFLOPS), r.rate(r.Bytes, c.OwnCache))
	}

	// The last cell is not aligned by the table, so it holds the text that reads from the left.
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\nµs\tshare\t%s\t  %-8s  %-*s  source\n", rates, "code", width, "step")
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t  %-8s  %-*s  %s\n", costs(row), row.code(), width, row.label(), row.source())
	}
	fmt.Fprintf(table, "%s\t  in %d steps\n", costs(total), total.count)
	return table.Flush()
}
