// Command serve runs the simulator with the zone example.com and one pending
// certificate, so that people can try the provider without an AWS account.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"terraform-provider-shared/internal/test/awssim"
)

func main() {
	port := flag.Int("port", 4553, "the port on 127.0.0.1")
	flag.Parse()
	sim, err := awssim.Start(awssim.Options{Address: fmt.Sprint("127.0.0.1:", *port), RateLimits: true})
	if err != nil {
		log.Fatalf("%v; choose another port with -port", err)
	}
	defer sim.Close()

	zone := sim.CreateZone(awssim.ZoneSpec{Name: "example.com"})
	environment := sim.Environment()
	environment["TF_VAR_certificate_arn"] = sim.RequestCertificate(awssim.CertificateSpec{Names: []string{"example.com", "*.example.com"}})
	fmt.Printf("# Serving example.com as zone %s, and a resolver, until Ctrl-C. Paste this into another shell:\n", zone)
	fmt.Println("unset AWS_PROFILE AWS_SESSION_TOKEN")
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		fmt.Printf("export %s=%s\n", name, environment[name])
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-ctx.Done()
}
