# Apply this from the organization's management account, with the zones in another account.
#
# - That account and each team's must already have GitHub's OIDC provider.
# - Where an account has no OrganizationAccountAccessRole, name another role that can create roles.
# - Every further account needs a shared-certificates role as below, or a --skip-account.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "on_call_roles" {
  description = "The roles of people who may run the commands as the nightly job does."
  type        = list(string)
  default     = []
}

locals {
  dns_account = "111111111111"
  policies    = "${path.module}/../policies"
}

provider "aws" {
  alias = "dns"
  assume_role {
    role_arn = "arn:aws:iam::${local.dns_account}:role/OrganizationAccountAccessRole"
  }
}

module "nightly" {
  source          = "./role"
  name            = "shared-nightly"
  github_subjects = ["repo:example/platform:ref:refs/heads/main"]
  trusted_roles   = var.on_call_roles
  policies        = { nightly = replace(file("${local.policies}/nightly.json"), "111111111111", local.dns_account) }
}

# The job looks for certificates in every account, so in this one and in the DNS account too.
module "certificates_here" {
  source        = "./role"
  name          = "shared-certificates"
  trusted_roles = [module.nightly.arn]
  policies      = { certificates = file("${local.policies}/certificates.json") }
}

module "certificates_in_dns_account" {
  source        = "./role"
  providers     = { aws = aws.dns }
  name          = "shared-certificates"
  trusted_roles = [module.nightly.arn]
  policies      = { certificates = file("${local.policies}/certificates.json") }
}

module "dns_admin" {
  source        = "./role"
  providers     = { aws = aws.dns }
  name          = "shared-dns-admin"
  trusted_roles = [module.nightly.arn]
  policies      = { admin = file("${local.policies}/dns-admin.json") }
}

module "dns_read" {
  source        = "./role"
  providers     = { aws = aws.dns }
  name          = "shared-dns-read"
  trusted_roles = [module.payments.plan_role]
  policies      = { read = file("${local.policies}/dns-read.json") }
}

# For each further team, repeat these two blocks, and add its plan role to dns_read.
provider "aws" {
  alias = "payments"
  assume_role {
    role_arn = "arn:aws:iam::222222222222:role/OrganizationAccountAccessRole"
  }
}

module "payments" {
  source       = "./team"
  providers    = { aws = aws.payments, aws.dns = aws.dns }
  name         = "payments"
  repository   = "example/payments"
  domains      = ["payments.example.com", "pay.example.net"]
  dns_account  = local.dns_account
  nightly_role = module.nightly.arn
}
