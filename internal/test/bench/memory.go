package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// watchMemory follows the processes of a program until the returned function is
// called, which gives their peak in megabytes. Without Linux's /proc, that is zero.
func watchMemory(program string) func() int {
	stop, result := make(chan struct{}), make(chan int)
	go func() {
		for peak := 0; ; {
			select {
			case <-stop:
				result <- peak / 1000
				return
			case <-time.After(250 * time.Millisecond):
				peak = max(peak, kilobytes(program))
			}
		}
	}()
	return func() int { close(stop); return <-result }
}

func kilobytes(program string) (peak int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if running, _ := os.Readlink(process + "/exe"); running != program {
			continue
		}
		status, _ := os.ReadFile(process + "/status")
		if match := highWaterMark.FindSubmatch(status); match != nil {
			used, _ := strconv.Atoi(string(match[1]))
			peak = max(peak, used)
		}
	}
	return peak
}
