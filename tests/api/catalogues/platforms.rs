//! Each platform's export.

use sartor::{Audience, Catalog, Platform, Status};

use super::{described, ids, label, problems, read, sizes, summary};
use crate::assert_fails;

fn platform(catalog: &Catalog) -> Platform {
    catalog.import_report().unwrap().platform
}

fn photo_url<'a>(catalog: &'a Catalog, id: &str) -> &'a str {
    catalog.get(id).unwrap().photo_url().unwrap()
}

#[test]
fn shopifys_old_csv() {
    let catalog = described(
        "Handle,Title,Type,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,\
         Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,\
         Variant Price,Image Src,Variant Image
quay,Quay,Men's Shirts,true,Size,S,Color,White,'101,shopify,0,deny,30,https://a.example/q.jpg,
quay,,,,,M,,White,'102,shopify,4,deny,32,https://a.example/back.jpg,
quay,,,,,S,,Navy,'103,shopify,0,continue,33,,https://a.example/navy.jpg
quay,,,,,,,,,,,,,https://a.example/cuff.jpg,
pleat,Pleat,Skirts,false,Title,Default Title,,,PL-1,,0,deny,45,https://a.example/p.jpg,
",
    );
    assert_eq!(platform(&catalog), Platform::Shopify);
    let expected = [
        "quay/white: top, shirt, white",
        "quay/navy: top, shirt, navy",
        "pleat: bottom, skirt, -",
    ];
    assert_eq!(summary(&catalog), expected);
    assert_eq!(
        sizes(&catalog, "101"),
        ["S 30.00 SoldOut", "M 32.00 InStock"]
    );
    assert_eq!(sizes(&catalog, "103"), ["S 33.00 Backorder"]);
    assert_eq!(sizes(&catalog, "PL-1"), ["- 45.00 InStock"]);
    assert_eq!(photo_url(&catalog, "102"), "https://a.example/q.jpg");
    assert_eq!(photo_url(&catalog, "103"), "https://a.example/navy.jpg");

    let white = catalog.get("quay/white").unwrap();
    assert_eq!(white.aliases(), ["101", "102"]);
    assert_eq!(white.metadata("size"), Some("S|M"));
    assert_eq!(
        white.facts().sizes[1].metadata("variant_inventory_qty"),
        Some("4")
    );
    assert_eq!(
        catalog.get("103").unwrap().facts().audience,
        Some(Audience::MEN)
    );
    assert_eq!(catalog.get("pleat").unwrap().facts().status, Status::Draft);
}

#[test]
fn shopifys_current_csv_with_metafields() {
    let catalog = described(
        "Title,URL handle,Product category,Status,SKU,Option1 name,Option1 value,Price,\
         Compare-at price,Color (product.metafields.shopify.color-pattern),\
         Fabric (product.metafields.shopify.fabric),\
         Target gender (product.metafields.shopify.target-gender)
Reef,reef,Apparel & Accessories > Clothing > Clothing Tops > Polos,active,R1,Size,S,25,,green,linen,male
Dell,dell,Apparel & Accessories > Clothing > Shorts,active,D1,Color,Red,40,55,red; navy,cotton,
,dell,,,D2,,Navy,,,,,
Gone,gone,Apparel & Accessories > Shoes > Sandals,archived,G1,Size,38,15,,,,
",
    );
    let expected = [
        "reef: top, polo shirt, green",
        "dell/red: bottom, shorts, red",
        "dell/navy: bottom, shorts, navy",
        "gone: shoes, sandals, -",
    ];
    assert_eq!(summary(&catalog), expected);
    assert_eq!(label(catalog.get("reef").unwrap(), "fabric"), "linen");
    assert_eq!(
        catalog.get("reef").unwrap().facts().audience,
        Some(Audience::MEN)
    );
    assert!(!catalog.get("gone").unwrap().facts().is_for_sale());

    // A variant takes its product's metafields, and never another variant's prices.
    let navy = catalog.get("D2").unwrap();
    assert_eq!(label(navy, "fabric"), "cotton");
    assert_eq!(navy.metadata("compare-at price"), None);
    assert_eq!(navy.facts().price(), None);
}

#[test]
fn shopifys_columns_for_types() {
    let catalog = described(
        "Handle,Standardized Product Type,Custom Product Type\n\
         a,Apparel & Accessories > Clothing > Skirts,\nb,,Parka\n",
    );
    assert_eq!(
        summary(&catalog),
        ["a: bottom, skirt, -", "b: outerwear, puffer, -"]
    );
}

#[test]
fn matrixifys_export() {
    let catalog = described(
        "ID,Handle,Command,Title,Type,Status,Top Row,Image Src,Variant ID,Option1 Name,\
         Option1 Value,Variant SKU,Variant Price,Metafield: custom.material [single_line_text_field]
70,fern,MERGE,Fern,Cardigans,Active,true,https://a.example/1.jpg;https://a.example/2.jpg,701,Size,S,F1,60,Wool
70,fern,MERGE,Fern,Cardigans,Active,,,702,Size,M,F2,60,
70,fern,MERGE,Fern,Cardigans,Active,,https://a.example/3.jpg,,,,,,
80,holm,MERGE,Holm,Chinos,Draft,true,,801,Size,30,H1,50,
",
    );
    assert_eq!(platform(&catalog), Platform::Matrixify);
    assert_eq!(
        summary(&catalog),
        ["fern: top, cardigan, -", "holm: bottom, trousers, -"]
    );
    assert_eq!(
        sizes(&catalog, "70"),
        ["S 60.00 Unknown", "M 60.00 Unknown"]
    );
    assert_eq!(label(catalog.get("702").unwrap(), "fabric"), "wool");
    assert_eq!(photo_url(&catalog, "fern"), "https://a.example/1.jpg");
    assert_eq!(catalog.get("holm").unwrap().facts().status, Status::Draft);
}

#[test]
fn a_table_with_its_own_ids_keeps_them_beside_a_handle() {
    let catalog = read("id,handle,type\n1,tee,Tees\n2,tee,Tees\n").unwrap();
    assert_eq!(ids(&catalog), ["1", "2"]);
}

#[test]
fn shopifys_json() {
    let product = r#"{
        "id": 9007199254740993, "handle": "wren", "title": "Wren Dress", "product_type": "",
        "tags": ["women", "sale"], "published_at": "2025-01-01T00:00:00Z",
        "options": [{"name": "Size"}, {"name": "Colour"}],
        "images": [{"id": 1, "src": "//cdn.example/red.jpg"},
                   {"id": 2, "src": "https://cdn.example/blue.jpg", "variant_ids": [13]}],
        "variants": [
            {"id": 11, "sku": "W1", "option1": "S", "option2": "Red", "price": "70.00", "available": false},
            {"id": 12, "sku": null, "option1": "M", "option2": "Red", "price": "75.00", "available": true},
            {"id": 13, "sku": "W3", "option1": "S", "option2": "Blue", "price": "70.00", "available": true}
        ]}"#;
    let forms = [
        format!("{{\"products\": [{product}]}}"),
        format!("{{\"product\": {product}}}"),
        format!("\u{feff}[{product}]"),
    ];
    for text in forms {
        let catalog = described(text);
        assert_eq!(platform(&catalog), Platform::Shopify);
        let expected = [
            "wren/red: dress, dress, red",
            "wren/blue: dress, dress, blue",
        ];
        assert_eq!(summary(&catalog), expected);
        assert_eq!(
            sizes(&catalog, "12"),
            ["S 70.00 SoldOut", "M 75.00 InStock"]
        );
        assert_eq!(photo_url(&catalog, "W1"), "https://cdn.example/red.jpg");
        assert_eq!(photo_url(&catalog, "W3"), "https://cdn.example/blue.jpg");
        assert_eq!(
            catalog.get("W3").unwrap().facts().audience,
            Some(Audience::WOMEN)
        );
    }
    assert_fails(
        read("{\"products\": [{\"handle\": "),
        &["items.csv", "not JSON"],
    );
    assert_fails(read("{\"products\": []}"), &["no products"]);
}

#[test]
fn json_from_anywhere_else_keeps_its_fields() {
    let product = r#"{"id": 1, "handle": "elm", "product": "Elm", "color": "Red",
        "categories": [{"id": 7, "name": "Skirts"}],
        "images": [{"src": "https://a.example/1.jpg"}, {"src": "https://a.example/2.jpg"}]}"#;
    for text in [
        product.to_string(),
        format!("[{product}]"),
        format!("{{\"total\": 1, \"items\": [{product}]}}"),
    ] {
        let catalog = described(text);
        assert_eq!(summary(&catalog), ["1: bottom, skirt, red"]);
        assert_eq!(photo_url(&catalog, "1"), "https://a.example/1.jpg");
    }
}

#[test]
fn a_merchant_feed_as_text() {
    let catalog = described(
        "id;item_group_id;product_type;color;size;price;sale_price;availability;gender;age_group
1-s;1;Tops > Sweaters;Red/Green;S;40.00 EUR;;out of stock;female;kids
1-m;1;Tops > Sweaters;Red/Green;M;40.00 EUR;30.00 EUR;in_stock;female;kids
1-b;1;Tops > Sweaters;Black;M;40.00 EUR;;preorder;female;kids
2;;Jeans;Blue;30;;;;unisex;adult
"
        .replace(';', "\t"),
    );
    assert_eq!(platform(&catalog), Platform::GoogleMerchant);
    let expected = [
        "1/red/green: top, sweater, green|red",
        "1/black: top, sweater, black",
        "2: bottom, jeans, blue",
    ];
    assert_eq!(summary(&catalog), expected);
    assert_eq!(
        sizes(&catalog, "1-s"),
        ["S 40.00 EUR SoldOut", "M 30.00 EUR InStock"]
    );
    assert_eq!(
        catalog.get("1-b").unwrap().facts().audience,
        Some(Audience::GIRLS)
    );
    assert_eq!(
        catalog.get("2").unwrap().facts().audience,
        Some(Audience::UNISEX)
    );
}

#[test]
fn a_merchant_feed_as_rss_or_atom() {
    let fields = "<id>https://a.example/entry</id><g:id>k1</g:id>
        <title><![CDATA[Kestrel & Co]]></title>
        <g:google_product_category>Apparel &amp; Accessories &gt; Shoes</g:google_product_category>
        <g:color>Cr&#232;me</g:color>
        <g:shipping><g:price>4.95 GBP</g:price></g:shipping>
        <g:price>80.00 GBP</g:price><g:availability>in stock</g:availability>";
    let namespace = "xmlns:g=\"http://base.google.com/ns/1.0\"";
    let rss = format!(
        "<rss {namespace}><channel><title>Shop</title><item>{fields}</item></channel></rss>"
    );
    let atom = format!("<?xml version=\"1.0\"?><feed {namespace}><entry>{fields}</entry></feed>");
    for text in [&rss, &atom] {
        let catalog = described(text);
        assert_eq!(platform(&catalog), Platform::GoogleMerchant);
        assert_eq!(summary(&catalog), ["k1: shoes, -, cream"]);
        assert_eq!(sizes(&catalog, "k1"), ["- 80.00 GBP InStock"]);
        assert_eq!(catalog.get("k1").unwrap().title(), Some("Kestrel & Co"));
    }
    assert_fails(read(rss.replace("</channel></rss>", "")), &["cut short"]);
    assert_fails(
        read(rss.replace("</g:color>", "</g:colour>")),
        &["row 4", "XML"],
    );
}

#[test]
fn woocommerces_export() {
    let catalog = described(
        r#"ID,Type,SKU,Name,Published,In stock?,Sale price,Regular price,Categories,Images,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)
22,variation,,"Loch - Grey, S",1,0,,50,,https://a.example/grey.jpg,id:21,Color,Grey,Size,S
21,variable,loch,Loch,1,1,,,"Sale, Men > Hoodies","https://a.example/w_9,h_9/pink.jpg, https://a.example/b.jpg",,Color,"Grey, Pink",Size,"S, M"
23,variation,loch-gm,"Loch - Grey, M",1,1,40,50,,,loch,Color,Grey,Size,M
24,variation,loch-p,Loch - Pink,1,backorder,,50,,,loch,Color,Pink,Size,
25,simple,,Mere,-1,1,,30,Women > Skirts,,,Color,Black,Size,"S, L"
26,"simple, virtual",song,Single,1,1,,2,Music,,,,,,
"#,
    );
    assert_eq!(platform(&catalog), Platform::WooCommerce);
    let expected = [
        "loch/grey: top, hoodie, grey",
        "loch/pink: top, hoodie, pink",
        "25: bottom, skirt, black",
        "song: -, -, -",
    ];
    assert_eq!(summary(&catalog), expected);
    assert_eq!(
        sizes(&catalog, "22"),
        ["S 50.00 SoldOut", "M 40.00 InStock"]
    );
    assert_eq!(
        sizes(&catalog, "loch-p"),
        ["S 50.00 Backorder", "M 50.00 Backorder"]
    );
    assert_eq!(
        sizes(&catalog, "25"),
        ["S 30.00 InStock", "L 30.00 InStock"]
    );
    assert_eq!(
        photo_url(&catalog, "loch-p"),
        "https://a.example/w_9,h_9/pink.jpg"
    );
    assert_eq!(catalog.get("22").unwrap().title(), Some("Loch"));
    assert_eq!(catalog.get("25").unwrap().facts().status, Status::Draft);
    assert_eq!(problems(&catalog), [""; 0]);
}

#[test]
fn an_inch_mark_hides_none_of_magentos_attributes() {
    let catalog = described(
        "sku\tattribute_set_code\tname\tadditional_attributes\n\
         W\tBottom\tWeir shorts\tinseam=9\",color=Navy,care=\"Cold,spin=low\"\n",
    );
    assert_eq!(summary(&catalog), ["W: bottom, shorts, navy"]);
    assert_eq!(
        catalog.get("W").unwrap().metadata("care"),
        Some("Cold,spin=low")
    );
}

#[test]
fn magentos_export() {
    let catalog = described(
        r#"sku,store_view_code,attribute_set_code,product_type,categories,name,product_online,price,base_image,additional_attributes,is_in_stock,configurable_variations
V-S-Red,,Top,simple,,Vale-S-Red,1,70,/v/a/red.jpg,"size=S,color=Red,ean=1",0,
V-M-Red,,Top,simple,,Vale-M-Red,1,72,/v/a/red.jpg,"size=M,color=Red,ean=2",1,
V,,Top,configurable,"Root/Women/Tops,Root/Women/Tops/Jackets",Vale,1,70,no_selection,"material=Nylon,care=Wash cold, dry flat",1,"sku=V-S-Red,size=S,color=Red|sku=V-M-Red,size=M,color=Red"
V,de,Top,configurable,,Tal,,,,,,
W,,Bottom,simple,Root/Men/Bottoms/Shorts,Weir,2,25,,color=Navy,1,
"#,
    );
    assert_eq!(platform(&catalog), Platform::Magento);
    assert_eq!(
        summary(&catalog),
        ["V/red: outerwear, jacket, red", "W: bottom, shorts, navy"]
    );
    assert_eq!(sizes(&catalog, "V"), ["S 70.00 SoldOut", "M 72.00 InStock"]);
    let vale = catalog.get("V-M-Red").unwrap();
    assert_eq!(vale.title(), Some("Vale"));
    assert_eq!(label(vale, "fabric"), "nylon");
    assert_eq!(vale.metadata("care"), Some("Wash cold, dry flat"));
    assert!(vale.photo().unwrap().ends_with("v/a/red.jpg"));
    assert_eq!(catalog.get("W").unwrap().facts().status, Status::Draft);
}
