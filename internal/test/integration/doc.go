// Package integration holds only tests. They drive the claims engine through the
// real AWS SDK against the simulator, with no Terraform. Most run twice, once
// under each reading of what AWS's documents leave open.
package integration
