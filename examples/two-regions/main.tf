terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "web/prod"
}

# Both certificates name example.com, so both claim its record.
module "certificate" {
  source   = "./certificate"
  for_each = var.regions

  region = each.key
  names  = ["example.com", "${each.key}.example.com"]
}

variable "regions" {
  type    = set(string)
  default = ["us-east-1", "eu-west-1"]
}
