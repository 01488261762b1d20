// Command bench times this provider, hashicorp/aws and a resource that does
// nothing against the simulator, and prints a Markdown table.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"strings"

	"terraform-provider-shared/internal/test/tfrun"
)

func main() {
	only := flag.String("only", "", "run only the cases whose name matches this regular expression")
	withAWS := flag.Bool("aws", true, "also run hashicorp/aws, which takes about 12 minutes")
	flag.Parse()
	if err := tfrun.Using(func(kit *tfrun.Kit, dir string) error { return run(kit, dir, *only, *withAWS) }); err != nil {
		log.Fatal(err)
	}
}

func run(kit *tfrun.Kit, dir, only string, withAWS bool) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if withAWS && !kit.HasAWS {
		return errors.New("AWS_PROVIDER_MIRROR is not set; run make bench, or pass -aws=false")
	}
	version, err := kit.Open(dir, map[string]string{"CHECKPOINT_DISABLE": "1"}).Run("version")
	if err != nil {
		return err
	}

	b := &bench{kit: kit, dir: dir, withAWS: withAWS}
	for _, c := range cases {
		if chosen.MatchString(c.name) {
			log.Println("running:", c.name)
			if err := c.run(b); err != nil {
				b.print()
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	version, _, _ = strings.Cut(version, "\n")
	fmt.Printf("%s, %s/%s, %d cores. Times are seconds; requests are the DNS host's, throttled ones included.\n\n",
		version, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	b.print()
	return nil
}
