package main

import (
	"fmt"
	"strings"

	"terraform-provider-shared/internal/test/tfrun"
)

// bench collects the results of the cases.
type bench struct {
	kit     *tfrun.Kit
	dir     string
	withAWS bool

	// aws is hashicorp/aws on 100 records, which two cases compare against.
	aws   lifecycle
	rows  []row
	notes []string
}

type row struct {
	work               string
	shared, aws, floor cost
}

func (b *bench) addRows(work string, shared, aws, floor lifecycle) {
	for i, step := range steps {
		b.rows = append(b.rows, row{step[0] + " " + work, shared[i], aws[i], floor[i]})
	}
}

func (b *bench) print() {
	fmt.Println("| Work | Time | Requests | hashicorp/aws: time | Requests | Times faster | Floor | Times the floor |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range b.rows {
		seconds := r.shared.time.Seconds()
		againstAWS, againstFloor := "| |", "|"
		if aws := r.aws.time.Seconds(); aws > 0 {
			againstAWS = fmt.Sprintf("%.1f | %d | %.1f", aws, r.aws.requests, aws/seconds)
		}
		if floor := r.floor.time.Seconds(); floor > 0 {
			againstFloor = fmt.Sprintf("%.1f | %.1f", floor, seconds/floor)
		}
		fmt.Printf("| %s | %.1f | %d | %s | %s |\n", r.work, seconds, r.shared.requests, againstAWS, againstFloor)
	}
	fmt.Printf("\n%s\n", strings.Join(b.notes, "\n"))
}
