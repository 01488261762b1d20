terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "payments/prod" # Public in DNS.
}
