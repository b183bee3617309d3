package main

import (
	"fmt"
	"strings"
	"time"
)

// printHead begins a Markdown table. Rows are printed as they are measured, so that an interrupted run loses none.
func printHead(first string, others ...string) {
	fmt.Printf("\n| %s | %s |\n|---|%s\n", first, strings.Join(others, " | "), strings.Repeat("--:|", len(others)))
}

func printMeasureHead() { printHead("Measure", "ixw", "Baseline", "Ratio", "Target") }

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func printComparison(name string, own, baseline time.Duration, target float64) {
	printRow(name, millis(own), millis(baseline), ratio(own, baseline, target), fmt.Sprint(target))
}

func marked(figure string, metTarget bool) string {
	if metTarget {
		return figure
	}
	return "**" + figure + ", missed**"
}

func ratio(own, baseline time.Duration, atMost float64) string {
	share := own.Seconds() / baseline.Seconds()
	return marked(fmt.Sprintf("%.2f", share), share <= atMost)
}

func memory(mebibytes, atMost float64) string {
	if mebibytes == 0 {
		return "not measured"
	}
	return marked(fmt.Sprintf("%.0f MiB", mebibytes), mebibytes <= atMost)
}

func millis(d time.Duration) string  { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
func megabytes(bytes int64) string   { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
