module "acm" {
  source = "./acm"

  domain_name               = "example.com"
  subject_alternative_names = var.other_names
  zone_id                   = var.zone_id

  create_route53_records = false
  wait_for_validation    = false
}

resource "shared_certificate_validation" "web" {
  certificate_arn = module.acm.acm_certificate_arn
}

locals {
  certificate_arn = shared_certificate_validation.web.certificate_arn
}
