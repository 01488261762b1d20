# One team's roles: three in its own account, and one in the DNS account.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0", configuration_aliases = [aws.dns] }
  }
}

variable "name" { type = string }
variable "repository" { type = string }
variable "domains" { type = list(string) }
variable "dns_account" { type = string }
variable "nightly_role" { type = string }

variable "more_policies" {
  description = "What the rest of the team's Terraform needs, such as its state and aws_acm_certificate."
  type        = object({ plan = map(string), apply = map(string) })
  default     = { plan = {}, apply = {} }
}

variable "has_own_zones" {
  description = "Lets the nightly job look after the zones of this account too."
  type        = bool
  default     = false
}

locals {
  policies = "${path.module}/../../policies"
  may_assume = { for role in ["read", "write-${var.name}"] : role => jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "sts:AssumeRole"
      Resource = "arn:aws:iam::${var.dns_account}:role/shared-dns-${role}"
    }]
  }) }
}

module "plan" {
  source          = "../role"
  name            = "terraform-plan"
  github_subjects = ["repo:${var.repository}:pull_request"]
  policies        = merge(var.more_policies.plan, { plan = file("${local.policies}/plan.json"), dns = local.may_assume["read"] })
}

module "apply" {
  source          = "../role"
  name            = "terraform-apply"
  github_subjects = ["repo:${var.repository}:ref:refs/heads/main"]
  policies        = merge(var.more_policies.apply, { apply = file("${local.policies}/apply.json"), dns = local.may_assume["write-${var.name}"] })
}

module "certificates" {
  source        = "../role"
  name          = "shared-certificates"
  trusted_roles = [var.nightly_role]
  policies      = { certificates = file("${local.policies}/${var.has_own_zones ? "admin" : "certificates"}.json") }
}

module "write" {
  source        = "../role"
  providers     = { aws = aws.dns }
  name          = "shared-dns-write-${var.name}"
  trusted_roles = [module.apply.arn]
  policies = {
    write = file("${local.policies}/dns-role.json")
    own-domains = replace(file("${local.policies}/own-domains.json"),
      jsonencode("*.payments.example.com"),
      join(",", [for domain in var.domains : jsonencode("*.${trimsuffix(lower(domain), ".")}")]),
    )
  }
}

output "plan_role" { value = module.plan.arn }
