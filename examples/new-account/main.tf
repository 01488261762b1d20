terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

variable "account_id" {
  type = string
}

variable "certificate_arn" {
  type = string
}

# Stands for aws_organizations_account, whose id is also unknown until apply.
resource "terraform_data" "account" {
  input = var.account_id
}

provider "shared" {
  owner = "platform/accounts"

  assume_role {
    role_arn = "arn:aws:iam::${terraform_data.account.output}:role/OrganizationAccountAccessRole"
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
}
