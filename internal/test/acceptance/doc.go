// Package acceptance holds only tests, which run real Terraform or OpenTofu.
//
// Those named TestAcc use terraform-plugin-testing, and reach the zone through
// the AWS SDK, so that "make testacc" can point them at a real account. The
// others run the built binary against the simulator, for what needs several
// states, signals or faults. Those behind the "interop" tag also need hashicorp/aws.
package acceptance
