//! The price, stock and status in one variant's cells.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::catalog::labels::header::{Header, Purpose};
use crate::catalog::table::{self, yes_or_no};
use crate::facts::{Price, Size, Status, Stock};
use crate::schema::fold;

/// The cells that say on what terms a variant is sold. An empty one says nothing.
#[derive(Default)]
pub struct Offer<'a> {
    size: &'a str,
    price: &'a str,
    sale_price: &'a str,
    sale_start: &'a str,
    sale_end: &'a str,
    /// The currency of a price that does not name its own.
    pub currency: Option<String>,
    quantity: &'a str,
    availability: &'a str,
    /// Whether there is a column for tracking stock, and it says that this variant's is not.
    untracked: bool,
    backorders: &'a str,
    statuses: Vec<&'a str>,
}

impl<'a> Offer<'a> {
    /// Takes note of a cell. Of two columns with one purpose, the first that is filled counts.
    pub fn add(&mut self, header: &Header, text: &'a str) {
        let cell = match header.purpose {
            Purpose::Size => &mut self.size,
            Purpose::Price => &mut self.price,
            Purpose::SalePrice => &mut self.sale_price,
            Purpose::SaleStart => &mut self.sale_start,
            Purpose::SaleEnd => &mut self.sale_end,
            Purpose::Quantity => &mut self.quantity,
            Purpose::Availability => &mut self.availability,
            Purpose::Backorders => &mut self.backorders,
            _ => return self.add_other(header.purpose, text),
        };
        if cell.is_empty() && !text.is_empty() {
            *cell = text;
            self.currency = header.currency.clone().or(self.currency.take());
        }
    }

    fn add_other(&mut self, purpose: Purpose, text: &'a str) {
        match purpose {
            Purpose::Tracking => self.untracked = text.is_empty() || yes_or_no(text) == Some(false),
            _ if text.is_empty() => {}
            Purpose::Currency => self.currency = Some(text.into()),
            Purpose::Status => self.statuses.push(text),
            Purpose::SalePeriod => {
                if let Some((start, end)) = text.split_once('/') {
                    self.sale_start = start;
                    self.sale_end = end;
                }
            }
            _ => {}
        }
    }

    /// The status, if a cell gives one. Archived wins over a draft, and that over active.
    pub fn status(&self) -> Option<Status> {
        let mut found = None;
        for text in &self.statuses {
            match read_status(text) {
                Some(Status::Archived) => return Some(Status::Archived),
                Some(Status::Draft) => found = Some(Status::Draft),
                other => found = found.or(other),
            }
        }
        found
    }

    /// Whether it is on sale. It is unless a cell says otherwise.
    pub fn is_active(&self) -> bool {
        self.status().unwrap_or_default() == Status::Active
    }

    /// The sale price during a sale, and otherwise the regular one. The error is the text of a
    /// price that cannot be read.
    pub fn price(&self) -> Result<Option<Price>, &'a str> {
        let regular = self.read_price(self.price);
        let Ok(Some(mut sale)) = self.read_price(self.sale_price) else {
            return regular;
        };
        if sale.amount == 0.0 || !self.is_during_sale() {
            return regular;
        }
        if let Ok(Some(regular)) = regular {
            sale.currency = sale.currency.or(regular.currency);
        }
        Ok(Some(sale))
    }

    /// The lowest of a cell's prices. There are several where sizes have been merged as `a|b`.
    fn read_price(&self, text: &'a str) -> Result<Option<Price>, &'a str> {
        let mut lowest: Option<Price> = None;
        for part in text.split('|').filter(|part| !part.is_empty()) {
            let price = Price::read(part.trim(), self.currency.as_deref()).ok_or(text)?;
            if lowest.as_ref().is_none_or(|low| price.amount < low.amount) {
                lowest = Some(price);
            }
        }
        Ok(lowest)
    }

    fn is_during_sale(&self) -> bool {
        const SECONDS_A_DAY: u64 = 24 * 60 * 60;
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH);
        let today = (since_1970.unwrap_or_default().as_secs() / SECONDS_A_DAY) as i64;
        day_number(self.sale_start).is_none_or(|start| start <= today)
            && day_number(self.sale_end).is_none_or(|end| today <= end)
    }

    /// A column that says whether it is in stock wins over one that counts it.
    pub fn stock(&self) -> Stock {
        let mut stated = read_stock(self.availability);
        for text in &self.statuses {
            if read_status(text).is_none() && stated == Stock::Unknown {
                stated = read_stock(text);
            }
        }
        if stated != Stock::Unknown {
            return stated;
        }
        let takes_backorders =
            matches!(fold(self.backorders).as_str(), "continue" | "notify" | "2")
                || yes_or_no(self.backorders) == Some(true);
        match read_stock(self.quantity) {
            _ if self.untracked => Stock::InStock,
            Stock::SoldOut if takes_backorders => Stock::Backorder,
            counted => counted,
        }
    }

    /// The sizes of an item whose cells hold those of all its sizes, as in `S|M`. Which value is
    /// which size's cannot be told, so each gets the lowest price, and stock only if all agree.
    pub fn merged_sizes(&self) -> Vec<Size> {
        let mut size = Size::new().stock(self.stock());
        size.price = self.price().unwrap_or(None);
        if self.size.is_empty() {
            let is_blank = size == Size::new();
            return if is_blank { Vec::new() } else { vec![size] };
        }
        let names = self.size.split('|');
        names.map(|name| size.clone().name(name.trim())).collect()
    }
}

fn read_status(text: &str) -> Option<Status> {
    // WooCommerce writes -1 for a draft, and Magento writes 2 for a product that is disabled.
    if matches!(table::id(text), "-1" | "2") {
        return Some(Status::Draft);
    }
    match fold(text).as_str() {
        "active" | "publish" | "published" | "enabled" | "live" | "visible" => Some(Status::Active),
        "draft" | "pending" | "private" | "hidden" | "unlisted" | "unpublished" | "inactive"
        | "disabled" | "future" => Some(Status::Draft),
        "archived" | "archive" | "discontinued" | "deleted" | "trash" | "retired" => {
            Some(Status::Archived)
        }
        _ if yes_or_no(text)? => Some(Status::Active),
        _ => Some(Status::Draft),
    }
}

/// A count, a yes or a no, or words such as `out_of_stock`. Merged sizes must all agree.
fn read_stock(text: &str) -> Stock {
    if text.contains('|') {
        let mut parts = text.split('|').map(read_stock);
        let first = parts.next().unwrap_or_default();
        let all_agree = parts.all(|other| other == first);
        return if all_agree { first } else { Stock::Unknown };
    }
    if let Ok(count) = text
        .trim_start_matches('\'')
        .replace(',', ".")
        .parse::<f64>()
    {
        return match count.partial_cmp(&0.0) {
            Some(std::cmp::Ordering::Greater) => Stock::InStock,
            Some(_) => Stock::SoldOut,
            None => Stock::Unknown,
        };
    }
    // Some feeds give schema.org's address for the value, which ends in its name.
    match fold(text.rsplit('/').next().unwrap_or(text)).as_str() {
        "instock" | "available" | "limitedavailability" | "lowstock" => Stock::InStock,
        "backorder" | "onbackorder" | "preorder" | "availablefororder" => Stock::Backorder,
        "outofstock" | "soldout" | "unavailable" | "notavailable" | "notinstock"
        | "discontinued" => Stock::SoldOut,
        _ => match yes_or_no(text) {
            Some(true) => Stock::InStock,
            Some(false) => Stock::SoldOut,
            None => Stock::Unknown,
        },
    }
}

/// The days from 1970 to a date such as `2026-03-01T09:00`, Magento's `3/1/26`, or `1.3.2026`.
fn day_number(text: &str) -> Option<i64> {
    let mut numbers = text.trim().split(|c: char| !c.is_ascii_digit());
    let first = i64::from(numbers.next()?.parse::<u16>().ok()?);
    let second = i64::from(numbers.next()?.parse::<u16>().ok()?);
    let third = i64::from(numbers.next()?.parse::<u16>().ok()?);
    let starts_with_year = first > 31;
    if starts_with_year {
        return Some(days_since_1970(first, second, third));
    }
    let year = 2000 + third % 100;
    let starts_with_month = text.contains('/') && first <= 12;
    if starts_with_month {
        Some(days_since_1970(year, first, second))
    } else {
        Some(days_since_1970(year, second, first))
    }
}

fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    const DAYS_FROM_MARCH_OF_YEAR_0: i64 = 719_468;
    // Counting years from March puts the leap day last, where it moves no other day.
    let year = if month <= 2 { year - 1 } else { year };
    let months_since_march = (month + 9) % 12;
    let day_of_year = (153 * months_since_march + 2) / 5 + day - 1;
    let leap_days = year / 4 - year / 100 + year / 400;
    365 * year + leap_days + day_of_year - DAYS_FROM_MARCH_OF_YEAR_0
}
