module "acm" {
  source = "./acm"

  domain_name               = "example.com"
  subject_alternative_names = var.other_names
  zone_id                   = var.zone_id
}

locals {
  certificate_arn = module.acm.acm_certificate_arn
}
